package store

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// Home returns the folder that an environment variable names, or else the usual one.
func Home(variable, usual string) string { return Expand(cmp.Or(os.Getenv(variable), usual)) }

// Expand replaces the "~" that a path may start with.
func Expand(path string) string {
	home, _ := os.UserHomeDir() // without a home, no sessions are found
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// Exists reports whether there is a file or a folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// sessionName matches the name of a session's file, also in a form that we cannot read, such as x.jsonl.gz. leftOver
// matches what editors and interrupted writes leave behind.
const (
	sessionName = lazyregexp.Regexp(`\.(jsonl(\.[a-z]\w{1,3})?|db|sqlite3?)$|^(session|rollout)-.*\.[a-z]\w{1,4}$`)
	leftOver    = lazyregexp.Regexp(`\.(tmp|bak|lock|orig|old|save|swp)$`)
)

// Files lists the session files in a folder, which need not exist, and in depth levels of subfolders. Each has its
// file's name as its ID.
func Files(folder string, depth int) (found []Source) {
	entries, err := os.ReadDir(folder)
	if err != nil && Exists(folder) {
		found = append(found, Source{Path: folder, Err: err})
	}
	for _, entry := range entries {
		name := entry.Name()
		source := Source{Path: filepath.Join(folder, name), ID: strings.TrimSuffix(name, filepath.Ext(name))}
		switch info, err := os.Stat(source.Path); {
		case err == nil && info.IsDir() && depth > 0:
			found = append(found, Files(source.Path, depth-1)...)
		case !sessionName.MatchString(name) || leftOver.MatchString(name):
		case err != nil: // list it, so that whoever opens it sees the error
			found = append(found, source)
		case info.Mode().IsRegular():
			source.Modified = info.ModTime()
			found = append(found, source)
		}
	}
	return found
}

// Peek sets the ID and the Folder from the start of the session's file, where the given paths, such as "payload.cwd",
// first occur. An ID that is not stated stays as it is. A file that is not JSON belongs to every folder, so that the
// user gets to see the error.
func (s *Source) Peek(id, folder string) {
	const enough = 16 << 10 // agents write both before any long member
	var head []byte
	file, err := os.Open(s.Path)
	if err == nil {
		head, _ = io.ReadAll(io.LimitReader(Decompressed(file), enough))
		_ = file.Close()
	}
	stated := func(path string) string {
		rest := head
		for name := range strings.SplitSeq(path, ".") {
			_, rest, _ = bytes.Cut(rest, []byte(`"`+name+`"`))
		}
		return rawjson.Member(append([]byte(`{""`), rest...), "").String()
	}
	s.ID, s.Folder = cmp.Or(stated(id), s.ID), cmp.Or(s.Folder, stated(folder))
	if s.Folder == "" && (err != nil || len(head) > 0 && !bytes.Contains(head[:min(len(head), 512)], []byte(`{"`))) {
		s.RanIn = func(string) bool { return true }
	}
}

// BelongsTo reports whether folder, a clean path, is the session's working directory.
func (s *Source) BelongsTo(folder string) bool {
	if s.RanIn != nil {
		return s.RanIn(folder)
	}
	stored := filepath.Clean(s.Folder) // on Windows, agents change a path's case and its slashes
	return s.Err != nil || stored == folder || runtime.GOOS == "windows" && strings.EqualFold(stored, folder)
}

// IsBelow reports whether path is inside folder, at any depth.
func IsBelow(folder, path string) bool {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
