// Package sharedfile keeps a small private file that several processes read and replace.
package sharedfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A File is not safe for concurrent use within one process.
type File struct {
	Path string
	seen fs.FileInfo // nil if there was no file
}

// Changed reports whether the file has changed since the last call, or since Replace.
func (f *File) Changed() bool {
	old := f.seen
	f.seen, _ = os.Stat(f.Path) // reading gives the reason, if there is one
	if old == nil || f.seen == nil {
		return old != f.seen
	}
	return !os.SameFile(old, f.seen) || !old.ModTime().Equal(f.seen.ModTime()) || old.Size() != f.seen.Size()
}

// Lock waits briefly until no other process is changing the file. Call unlock even after an error.
func (f *File) Lock() (unlock func(), err error) {
	const patience, poll = 2 * time.Second, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(f.Path+".lock", flock.SetPermissions(0o600))
	if err = os.MkdirAll(filepath.Dir(f.Path), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, poll)
	}
	return func() { _ = lock.Close() }, err
}

// SetAside renames a file that is damaged. It may be some other file that was named by
// mistake, so it is never overwritten.
func (f *File) SetAside() error {
	if f.seen == nil || !f.seen.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", f.Path)
	}
	return os.Rename(f.Path, fmt.Sprintf("%s.damaged-%d", f.Path, time.Now().UnixMilli()))
}

// Replace puts a file with mode 0600 and this content in its place, atomically.
func (f *File) Replace(data []byte) error {
	if f.seen != nil && !f.seen.Mode().IsRegular() { // such as /dev/null
		return fmt.Errorf("%s is not a regular file", f.Path)
	}
	temp, err := os.CreateTemp(filepath.Dir(f.Path), filepath.Base(f.Path)+".new-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	defer f.Changed()
	return os.Rename(temp.Name(), f.Path)
}
