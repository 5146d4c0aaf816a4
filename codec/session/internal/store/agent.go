package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"time"
)

// An Agent describes the program that writes a [Format]: where it keeps its sessions, and how it resumes one.
type Agent struct {
	// Name is the agent's command, such as "codex".
	Name string
	// Find lists the sessions whose working directory was folder, or all if folder is "". An agent that is not
	// installed has none. Find reads no credentials, changes nothing and sends nothing.
	Find func(ctx context.Context, folder string) ([]Source, error)
	// NewID returns an id for a copy.
	NewID func(now time.Time) string
	// CopyPath returns the path for a copy of the file original. It is nil for an agent that uses Import instead.
	CopyPath func(original, id string, now time.Time) string
	// Import has the agent load a copy from a temporary file, as a session whose working directory is folder.
	Import func(ctx context.Context, file, folder string) error
	// Resume returns the command that resumes a session. The path is empty after an Import.
	Resume func(id, path string) []string
}

// A Source is a session that an agent has stored.
type Source struct {
	// Path is the session's file. A session in a database has no Path: ID names it, and Export writes it out.
	Path, ID string
	Export   func(ctx context.Context, w io.Writer) error
	Modified time.Time
}

// A Summary is what a session says about itself.
type Summary struct {
	ID string
	// Title is empty if the agent gave the session none. Folder, the working directory, is empty if the file lacks it.
	Title, Folder string
	// Failure is the last error that the agent stored, unless a reply has succeeded since or the agent has cured the
	// error by itself. Status is the error's HTTP status, or zero.
	Failure string
	Status  int
	// Unresumable says why the agent would refuse to load the file. It is empty if the agent can resume it.
	Unresumable string
}

// UUIDv4 returns a random UUID.
func UUIDv4() string { return uuid(0x40, nil) }

// UUIDv7 returns a UUID that starts with a time, so that later ones sort last.
func UUIDv7(now time.Time) string {
	return uuid(0x70, binary.BigEndian.AppendUint64(nil, uint64(now.UnixMilli()))[2:])
}

func uuid(version byte, prefix []byte) string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // crypto/rand.Read never returns an error
	copy(id[:], prefix)
	id[6], id[8] = id[6]&0x0f|version, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
