package store

import (
	"context"
	"fmt"
	"os"
	"time"
)

// openLocked opens the file at path, and with lock waits until no other repair has it.
func openLocked(ctx context.Context, path string, lock bool) (_ *os.File, unlock func(), err error) {
	const poll = 5 * time.Millisecond
	for {
		file, err := os.Open(path)
		if err != nil || !lock {
			return file, func() {}, err
		}
		unlock, locked := tryLock(file)
		// The repair that had the lock may have put another file there.
		if locked && !isReplaced(file, path) {
			return file, unlock, nil
		}
		unlock()
		_ = file.Close()
		select {
		case <-ctx.Done():
			return nil, nil, fmt.Errorf("waiting for another repair of the file: %w", ctx.Err())
		case <-time.After(poll):
		}
	}
}

func isReplaced(file *os.File, path string) bool {
	opened, openErr := file.Stat()
	present, statErr := os.Stat(path)
	return openErr == nil && statErr == nil && !os.SameFile(opened, present)
}
