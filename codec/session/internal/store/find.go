package store

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// Home returns the folder that a variable names, or else the one at this path in the user's home.
func Home(variable string, usual ...string) string {
	home, _ := os.UserHomeDir() // without one, no session is found
	if rest, ok := strings.CutPrefix(os.Getenv(variable), "~/"); ok {
		return filepath.Join(home, rest)
	}
	return cmp.Or(os.Getenv(variable), filepath.Join(home, filepath.Join(usual...)))
}

// ReadDir is [os.ReadDir], except that a folder which does not exist is empty.
func ReadDir(folder string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Files lists the JSONL files down to a depth below a folder, which need not exist. It skips
// the files and folders whose path wanted refuses.
func Files(folder string, depth int, wanted func(path string, isFolder bool) bool) (found []Source, err error) {
	entries, err := ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, statErr := os.Stat(path)
		switch {
		case statErr == nil && info.IsDir():
			if depth > 0 && wanted(path, true) {
				inner, innerErr := Files(path, depth-1, wanted)
				found, err = append(found, inner...), errors.Join(err, innerErr)
			}
		case filepath.Ext(path) != ".jsonl":
		case statErr != nil: // opening it gives the cause
			found = append(found, Source{Path: path})
		case info.Mode().IsRegular() && wanted(path, false):
			found = append(found, Source{Path: path, Modified: info.ModTime()})
		}
	}
	return found, err
}

// HeldIn reports whether a file may have been held in a folder, going by [FolderOf]. Any file
// is held in the folder "". One that cannot be opened may be too, and its user is then told why.
func HeldIn(folder, file, path string) bool {
	if folder == "" {
		return true
	}
	stated, err := FolderOf(file, path)
	return err != nil || stated == filepath.Clean(folder)
}

// FolderOf returns the first folder that a file names at this path of members, or ".".
func FolderOf(file, path string) (string, error) {
	const enough = 16 << 10 // the folder stands before the long members
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, enough))
	start := string(head)
	for name := range strings.SplitSeq(path, ".") {
		_, start, _ = strings.Cut(start, `"`+name+`"`)
	}
	return filepath.Clean(rawjson.Member([]byte(`{"":`+strings.TrimLeft(start, " :")), "").String()), err
}

// Spellings returns the paths under which an agent may have stored a folder: as it is given, and with its symbolic
// links resolved.
func Spellings(folder string) []string {
	spellings := []string{filepath.Clean(folder)}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		spellings = append(spellings, resolved)
	}
	return spellings
}

// SamePath reports whether a path that an agent stored equals a clean path. On Windows, agents change a path's case
// and its slashes.
func SamePath(stored, path string) bool {
	stored = filepath.Clean(stored)
	return stored == path || runtime.GOOS == "windows" && strings.EqualFold(stored, path)
}

// IsBelow reports whether a path is in a folder, or in one below that.
func IsBelow(folder, path string) bool {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
