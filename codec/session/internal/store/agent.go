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
	// Find lists all its sessions. It looks for a project's own settings in the folders near. An agent that is not
	// installed has no sessions. Find reads no credentials, changes nothing and sends nothing.
	Find func(ctx context.Context, near []string) []Source
	// InDatabase lists the sessions of a database that has these tables, or none if it is not the agent's. It may be nil.
	InDatabase func(ctx context.Context, path string, tables map[string]bool) []Source
	// NewID returns an id for a copy. Its last [TagLength] characters are random.
	NewID func() string
	// CopyPath returns the path for a copy of the file original, whose working directory is folder. It is nil for an
	// agent that uses Import instead.
	CopyPath func(original, folder, id string) string
	// Import has the agent load a copy, as a session whose working directory is folder.
	Import func(ctx context.Context, content io.Reader, folder string) error
	// Belongings returns the files and folders that the agent may keep for the session with this id and file. Register
	// gives a stored copy what the agent keeps for its original in other places. Either may be nil.
	Belongings func(path, id string) []string
	Register   func(ctx context.Context, h Handover) error
	// Resume returns the command that resumes a session. The path is empty after an Import.
	Resume func(id, path string) []string
}

// Label starts the title of a copy.
const Label = "[healed]"

// TagLength is the length of a [Summary.Tag].
const TagLength = 12

// A Handover names an original and its copy by their ids, and gives the copy's file and title.
type Handover struct{ From, To, Path, Title string }

// Suffix returns what is added to an id of the original's, such as a subagent's, to make one for the copy.
func (h Handover) Suffix() string { return "_" + h.To[max(len(h.To)-8, 0):] }

// A Source is a session that an agent has stored, or else a store that cannot be read, and Err says why.
type Source struct {
	// Path is the session's file, or the database from which Export reads it.
	Path, ID string
	Export   func(ctx context.Context) ([]byte, error)
	Err      error
	Modified time.Time
	// Title is set if the agent keeps it outside the session.
	Title string
	// Folder is the working directory, if it is known. RanIn, if set, decides in its place which folders the session
	// belongs to.
	Folder string
	RanIn  func(folder string) bool
	// IsLocal is set if only a project's own settings lead to the session, so that its id is unknown elsewhere.
	IsLocal bool
}

// A Summary is what a session says about itself. Package session adds to a dialect's answer what the history and
// the index show.
type Summary struct {
	// Agent is the agent's command. Folder is the session's working directory, if the file records it.
	Agent, ID, Folder string
	// Title is the title that the agent gave the session, or else the start of the first prompt.
	Title string
	// Messages is the length of the active history. Answered is its length up to and including the last reply that did
	// not fail.
	Messages, Answered int
	// Replied is the time of that reply in Unix milliseconds, or zero.
	Replied int64
	// Tag ends the id of a copy that supersedes the session. It changes when the session gets another reply.
	Tag string
	// Failure is the last error that the agent stored after that reply, unless the agent then cured it by itself. Status
	// is the error's HTTP status, if the agent stored one. Failures is how many requests have failed since the reply.
	Failure          string
	Status, Failures int
	// Tokens is the history's length and Window the model's limit, as far as the agent goes by them. Either may be zero.
	Tokens, Window int
	// HasItemIDs is set if [Copying.NoItemIDs] would change what the agent sends.
	HasItemIDs bool
	// IsSealed is set if the history starts with an encrypted summary of messages that the session still stores.
	IsSealed bool
	// Unresumable says why the agent would refuse to load the file. It is empty if the agent can resume it.
	Unresumable string
	// Damage lists the lines that could not be read, and the links that had to be replaced.
	Damage []chain.Change
}

// OrderedID returns a UUID that starts with the time, so that later ones sort last.
func OrderedID() string { return uuid.Must(uuid.NewV7()).String() }
