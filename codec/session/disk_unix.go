//go:build unix

package session

import (
	"errors"
	"os"
	"syscall"
)

// keepOwner gives a file the original's owner, which matters when root repairs a user's session. Other users may not
// change an owner, so the error is ignored.
func keepOwner(file *os.File, original os.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// noFollow has the flags that keep os.OpenFile from following a symbolic link or blocking on a named pipe.
const noFollow = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func hardLinks(info os.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}
