//go:build !unix

package session

import "os"

// These systems have no owner to copy, and cannot sync a folder.

func keepOwner(*os.File, os.FileInfo) {}

func syncFolder(string) error { return nil }

const noFollow = 0

func hardLinks(os.FileInfo) int { return 1 }

// tryLock always succeeds. Windows needs no lock, because it refuses to replace a file that another repair has open.
func tryLock(*os.File) (unlock func(), locked bool) { return func() {}, true }
