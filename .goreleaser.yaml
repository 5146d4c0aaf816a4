# Builds the command for people who have no Go toolchain. To try it: goreleaser release --snapshot --clean
version: 2
project_name: turnwash

builds:
  - main: ./cmd/turnwash
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true] # the version comes from git, whatever GOFLAGS says
    ldflags: ["-s -w"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot"

# A person reads the draft before anything is public.
release:
  draft: true
