package session

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// A replacement swaps a file for a new one in a single rename.
type replacement struct {
	path       string
	original   *os.File
	info       os.FileInfo // of the original, when reading began
	keepBackup bool
	before     func(step string) error
	report     *RepairReport
}

// do runs one step that writes to the disk. An error starts with the name of the step.
func (r *replacement) do(step string, action func() error) error {
	err := r.before(step)
	if err == nil {
		err = action()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}

// run writes the new content to a temporary file, saves the dropped lines, and renames the temporary file over the
// original. If it fails before the rename, it takes the dropped lines back.
func (r *replacement) run(writeNew func(io.Writer) error, dropped []*io.SectionReader) error {
	const longestRandom = len("4294967295")
	folder, pattern := filepath.Split(siblingPath(r.path, ".tmp-", longestRandom) + "*")
	temp, err := os.CreateTemp(filepath.Clean(folder), pattern)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name()) // after a successful rename there is nothing to remove
	if _, err := r.fill(temp, writeNew); err != nil {
		return err
	}
	undoDropped := func() {}
	if dropped != nil {
		err = r.do("saving the dropped lines", func() (err error) {
			undoDropped, err = r.appendDropped(dropped)
			return err
		})
	}
	if err == nil {
		err = r.swap(temp.Name())
	}
	if err != nil {
		undoDropped()
		return err
	}
	if err := r.do("syncing the folder", func() error { return syncFolder(filepath.Clean(folder)) }); err != nil {
		return err
	}
	// An agent may have appended to the old file between swap's last check and the rename.
	if backup, err := os.Stat(r.report.Backup); err == nil && backup.Size() != r.info.Size() {
		return fmt.Errorf("its latest lines are only in the backup: %w", ErrChanged)
	}
	if !r.keepBackup {
		r.removeBackup()
	}
	return nil
}

// fill gives a file the original's mode and owner, appends to it, syncs it and closes it. It returns how many bytes
// were written, also after an error.
func (r *replacement) fill(file *os.File, write func(io.Writer) error) (written int64, err error) {
	const bufferSize = 256 << 10
	keepOwner(file, r.info)
	w := &stepWriter{replacement: r, file: file}
	out := bufio.NewWriterSize(w, bufferSize)
	err = file.Chmod(r.info.Mode())
	if err == nil {
		err = write(out)
	}
	if err == nil {
		err = out.Flush()
	}
	if err == nil {
		err = r.do("syncing", file.Sync)
	}
	return w.written, errors.Join(err, file.Close())
}

// A stepWriter runs each write to a file as a step, and counts the bytes.
type stepWriter struct {
	*replacement
	file    *os.File
	written int64
}

func (w *stepWriter) Write(p []byte) (n int, err error) {
	err = w.do("writing", func() (err error) {
		n, err = w.file.Write(p)
		return err
	})
	w.written += int64(n)
	return n, err
}

// swap backs up the original and renames temp over it, unless the original has changed since it was read.
func (r *replacement) swap(temp string) error {
	if err := r.do("saving the backup", r.backUp); err != nil {
		return err
	}
	err := r.do("replacing the file", func() error {
		now, err := os.Stat(r.path)
		isSameFile := err == nil && os.SameFile(now, r.info)
		if !isSameFile || now.Size() != r.info.Size() || !now.ModTime().Equal(r.info.ModTime()) {
			return errors.Join(ErrChanged, err)
		}
		_ = r.original.Close() // Windows cannot replace an open file
		return os.Rename(temp, r.path)
	})
	r.report.Repaired = err == nil
	if errors.Is(err, ErrChanged) {
		r.removeBackup()
	}
	return err
}

// backUp makes a hard link to the original, which needs no disk space. On a file system without hard links it makes a
// copy.
func (r *replacement) backUp() error {
	path := r.backupPath()
	if os.Link(r.path, path) != nil {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if _, err := r.fill(file, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(r.original, 0, r.info.Size()))
			return err
		}); err != nil {
			return errors.Join(err, os.Remove(path))
		}
	}
	r.report.Backup = path
	return nil
}

// backupPath returns an unused name with the process id and the time. If the name is taken, it tries the next
// millisecond.
func (r *replacement) backupPath() string {
	for at := time.Now().UnixMilli(); ; at++ {
		path := siblingPath(r.path, fmt.Sprintf(".bak-%d-%d", os.Getpid(), at), 0)
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// removeBackup deletes the backup. If that fails, the report goes on naming the backup.
func (r *replacement) removeBackup() {
	if r.do("removing the backup", func() error { return os.Remove(r.report.Backup) }) == nil {
		r.report.Backup = ""
	}
}
