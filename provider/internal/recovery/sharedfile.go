package recovery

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

// A sharedFile is a small private file that several processes read and replace. Within one process it is not
// safe for concurrent use.
type sharedFile struct {
	path string
	seen fs.FileInfo // the file at the last check; nil if there was none
}

// changed reports whether the file has changed since the last call, or since replace.
func (f *sharedFile) changed() bool {
	old := f.seen
	f.seen, _ = os.Stat(f.path) // if this fails, reading the file reports why
	if old == nil || f.seen == nil {
		return old != f.seen
	}
	return !os.SameFile(old, f.seen) || !old.ModTime().Equal(f.seen.ModTime()) || old.Size() != f.seen.Size()
}

// lock waits briefly until no other process is changing the file. Call unlock even after an error.
func (f *sharedFile) lock() (unlock func(), err error) {
	const patience, poll = 2 * time.Second, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(f.path+".lock", flock.SetPermissions(0o600))
	if err = os.MkdirAll(filepath.Dir(f.path), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, poll)
	}
	return func() { _ = lock.Close() }, err
}

// setAside renames a damaged file instead of overwriting it, because it may be an unrelated file whose path
// was given by mistake.
func (f *sharedFile) setAside() error {
	if f.seen == nil || !f.seen.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", f.path)
	}
	return os.Rename(f.path, fmt.Sprintf("%s.damaged-%d", f.path, time.Now().UnixMilli()))
}

// replace atomically replaces the file with one that holds data and has mode 0600.
func (f *sharedFile) replace(data []byte) error {
	if f.seen != nil && !f.seen.Mode().IsRegular() { // such as /dev/null
		return fmt.Errorf("%s is not a regular file", f.path)
	}
	temp, err := os.CreateTemp(filepath.Dir(f.path), filepath.Base(f.path)+".new-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	defer f.changed()
	return os.Rename(temp.Name(), f.path)
}
