//go:build !unix

package session

import "os"

// These systems have no owner to copy, and cannot sync a folder.

func keepOwner(*os.File, os.FileInfo) {}

func syncFolder(string) error { return nil }
