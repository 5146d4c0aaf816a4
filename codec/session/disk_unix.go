//go:build unix

package session

import (
	"errors"
	"os"
	"syscall"
)

// keepOwner matters when root repairs a user's file. Others may not give a file
// away, and then it stays theirs.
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
