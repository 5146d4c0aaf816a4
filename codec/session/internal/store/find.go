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

// Home returns the folder that an environment variable names. If the variable is empty, it returns the usual path under
// the user's home.
func Home(variable string, usual ...string) string {
	home, _ := os.UserHomeDir() // without a home, no sessions are found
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

// Files lists the .jsonl files in a folder, which need not exist, and in depth levels of subfolders. It skips every
// file and subfolder for which wanted returns false.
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
		case statErr != nil: // list it, so that whoever opens it sees the error
			found = append(found, Source{Path: path})
		case info.Mode().IsRegular() && wanted(path, false):
			found = append(found, Source{Path: path, Modified: info.ModTime()})
		}
	}
	return found, err
}

// RanIn reports whether folder is the working directory of the session in file, according to [FolderOf]. The folder ""
// matches every session. A file that cannot be opened matches too, so that the user gets to see the error.
func RanIn(folder, file, path string) bool {
	if folder == "" {
		return true
	}
	stated, err := FolderOf(file, path)
	return err != nil || stated == filepath.Clean(folder)
}

// FolderOf returns the working directory that a session file states first at a path such as "payload.cwd". It returns
// "." if the start of the file states none.
func FolderOf(file, path string) (string, error) {
	const enough = 16 << 10 // agents write the folder before any long member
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

// PathVariants returns the paths under which an agent may have stored a folder: as it is given, and with its symbolic
// links resolved.
func PathVariants(folder string) []string {
	variants := []string{filepath.Clean(folder)}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		variants = append(variants, resolved)
	}
	return variants
}

// SamePath reports whether a path that an agent stored equals a clean path. On Windows, agents change a path's case
// and its slashes.
func SamePath(stored, path string) bool {
	stored = filepath.Clean(stored)
	return stored == path || runtime.GOOS == "windows" && strings.EqualFold(stored, path)
}

// IsBelow reports whether path is inside folder, at any depth.
func IsBelow(folder, path string) bool {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
