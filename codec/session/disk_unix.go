//go:build unix

package session

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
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

// tryLock takes an exclusive lock without waiting. It locks a duplicate of the descriptor, so that the lock is still
// held after file is closed. On a file system without locks it reports success.
func tryLock(file *os.File) (unlock func(), locked bool) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return func() {}, true
	}
	return func() { _ = unix.Close(fd) }, !errors.Is(unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
