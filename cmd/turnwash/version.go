package main

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// GoReleaser sets these through the linker. Other builds use the version that the go command records.
var releaseVersion, releaseCommit string

func version() string {
	var recorded, commit string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			}
		}
	}
	return withCommit(cmp.Or(releaseVersion, recorded, "(devel)"), cmp.Or(releaseCommit, commit))
}

// withCommit adds the commit as build metadata, so that the version stays one word.
// A pseudo-version already contains the commit, and is left as it is.
func withCommit(version, commit string) string {
	const digits = 12
	commit = commit[:min(len(commit), digits)]
	switch {
	case strings.Contains(version, commit):
		return version
	case strings.Contains(version, "+"):
		return version + "." + commit
	}
	return version + "+" + commit
}
