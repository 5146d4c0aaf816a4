package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"time"
)

// An Agent is the program whose files have a [Format]: where it keeps them, and how it resumes one.
type Agent struct {
	// Name is its command.
	Name string
	// Find lists the sessions that were held in a folder, or all if the folder is "". An agent
	// that is not installed has none. It reads no credentials, changes nothing and sends nothing.
	Find func(ctx context.Context, folder string) ([]Source, error)
	// NewID returns an id for a copy.
	NewID func(now time.Time) string
	// CopyPath returns where a copy of the file at the path belongs. It is nil if there is Import.
	CopyPath func(original, id string, now time.Time) string
	// Import hands the agent a copy, which is in a temporary file, for the sessions of a folder.
	Import func(ctx context.Context, file, folder string) error
	// Resume returns the command that resumes a session. The path is empty after an Import.
	Resume func(id, path string) []string
}

// A Source is a session that an agent has stored.
type Source struct {
	// Path is its file. If it has none, Export writes one, and ID names the session.
	Path, ID string
	Export   func(ctx context.Context, w io.Writer) error
	Modified time.Time
}

// A Summary is what a session says about itself.
type Summary struct {
	ID string
	// Title is empty if the agent has given it none, and Folder if the file does not tell.
	Title, Folder string
	// Failure is the error that the agent stored, if no reply has succeeded since, and the
	// agent has not recorded a cure of its own. Status is its HTTP status, or zero.
	Failure string
	Status  int
	// Unresumable says why the agent refuses the file, if it does.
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
	_, _ = rand.Read(id[:]) // it never fails
	copy(id[:], prefix)
	id[6], id[8] = id[6]&0x0f|version, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
