package session

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// siblingPath returns path plus suffix, and leaves room for that many more bytes in the file's name. A name that would
// be too long is shortened, and gets a checksum of the full name to keep it unique.
func siblingPath(path, suffix string, room int) string {
	const longestName = 255
	folder, name := filepath.Split(path)
	if most := longestName - len(suffix) - room; len(name) > most {
		sum := fmt.Sprintf("~%08x", crc32.ChecksumIEEE([]byte(name)))
		name = strings.ToValidUTF8(name[:most-len(sum)], "") + sum
	}
	return folder + name + suffix
}

// appendDropped appends the dropped lines to the .dropped file. If the repair fails later, undo removes them again, so
// that a second attempt does not save them twice. It does nothing if anyone else has written to the file since.
func (r *replacement) appendDropped(pieces []*io.SectionReader) (undo func(), err error) {
	path := siblingPath(r.path, ".dropped", 0)
	file, before, err := openSideFile(path)
	if err != nil {
		return func() {}, err
	}
	r.report.Dropped = path
	written, err := r.fill(file, func(w io.Writer) error {
		for _, piece := range pieces {
			if _, err := io.Copy(w, io.MultiReader(piece, strings.NewReader("\n"))); err != nil {
				return err
			}
		}
		return nil
	})
	return func() {
		now, err := os.Lstat(path)
		if err != nil || !os.SameFile(now, before) || now.Size() != before.Size()+written {
			return
		}
		r.report.Dropped = ""
		if before.Size() == 0 {
			_ = os.Remove(path)
		} else if file, _, err := openSideFile(path); err == nil {
			_, _, _ = file.Truncate(before.Size()), file.Chmod(before.Mode()), file.Close()
		}
	}, err
}

// openSideFile opens or creates a file for appending, and returns its state before any write. It refuses links: anyone
// who can write to the folder could use one to make us append to a file that they cannot change themselves.
func openSideFile(path string) (*os.File, os.FileInfo, error) {
	notPlain := fmt.Errorf("%s is a link or not a plain file: move it away", path)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, notPlain
	}
	probe, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE|noFollow, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer probe.Close()
	before, err := probe.Stat()
	if err != nil || !before.Mode().IsRegular() || hardLinks(before) > 1 {
		return nil, nil, cmp.Or(err, notPlain)
	}
	// The file is read-only if the session is. The caller sets its mode again after opening it.
	_ = probe.Chmod(before.Mode() | 0o200)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|noFollow, 0)
	if err != nil {
		return nil, nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(opened, before) {
		return nil, nil, errors.Join(notPlain, file.Close())
	}
	return file, before, nil
}
