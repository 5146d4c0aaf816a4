version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - nilerr
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go$ # tables of JSON need wider lines, which revive limits below
        linters: [lll]
      - source: provider\.Middleware\( # its result is a function that returns a response, which bodyclose takes for one
        linters: [bodyclose]
  settings:
    lll:
      line-length: 120
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: unused-parameter
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: line-length-limit
          arguments: [160]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
