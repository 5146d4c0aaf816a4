package store

import (
	"context"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/turnwash/turnwash/chain"
)

// An Agent describes the program that writes a [Format]: where it keeps its sessions, and how it resumes one.
type Agent struct {
	// Name is the agent's command, such as "codex".
	Name string
	// Find lists the sessions whose working directory was folder, or all if folder is "". An agent that is not
	// installed has none. Find reads no credentials, changes nothing and sends nothing.
	Find func(ctx context.Context, folder string) ([]Source, error)
	// NewID returns an id for a copy.
	NewID func() string
	// CopyPath returns the path for a copy of the file original. It is nil for an agent that uses Import instead.
	CopyPath func(original, id string, now time.Time) string
	// Import has the agent load a copy as a session whose working directory is folder.
	Import func(ctx context.Context, content io.Reader, folder string) error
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

// A Summary is what a session says about itself. A dialect leaves out Agent, Messages, Answered and Damage.
type Summary struct {
	// Agent is the agent's command. Folder is the session's working directory, if the file records it.
	Agent, ID, Folder string
	// Title is the title that the agent gave the session, or else the start of the first prompt.
	Title string
	// Messages is the length of the active history. Answered is its length up to and including the last reply that did
	// not fail.
	Messages, Answered int
	// Failure is the error that the agent stored after that reply, unless the agent then cured it by itself. Status is
	// the error's HTTP status, if the agent stored one.
	Failure string
	Status  int
	// Unresumable says why the agent would refuse to load the file. It is empty if the agent can resume it.
	Unresumable string
	// Damage lists the lines that could not be read, and the links that had to be replaced.
	Damage []chain.Change
}

// OrderedID returns a UUID that starts with the time, so that later ones sort last.
func OrderedID() string { return uuid.Must(uuid.NewV7()).String() }
