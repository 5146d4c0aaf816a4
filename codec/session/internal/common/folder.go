package common

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Spellings returns the paths under which an agent may have stored a folder: as it is given,
// and with its links resolved.
func Spellings(folder string) []string {
	spellings := []string{filepath.Clean(folder)}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		spellings = append(spellings, resolved)
	}
	return spellings
}

// SamePath reports whether a stored path is this one. On Windows agents change its case and its slashes.
func SamePath(stored, path string) bool {
	stored = filepath.Clean(stored)
	return stored == path || runtime.GOOS == "windows" && strings.EqualFold(stored, path)
}
