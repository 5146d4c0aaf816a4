//go:build !unix

package session

import "os"

// These systems have no owner to copy, and cannot sync a folder.

func keepOwner(*os.File, os.FileInfo) {}

func syncFolder(string) error { return nil }

const noFollow = 0

func hardLinks(os.FileInfo) int { return 1 }
