package store

import (
	"context"
	"io"
	"time"

	"github.com/turnwash/turnwash/chain"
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

// A Copier is a [Dialect] that can write a cured copy of its file. History has been called.
type Copier interface {
	Summary() (Summary, error)
	// Copy writes the file under a new id, with the edits, which are in the order of the
	// history. The errors that are stored after the last reply are left out, and so are torn
	// lines. Records that it does not change keep their bytes, apart from ids.
	Copy(w io.Writer, id string, edits []Edit) error
}

// An Edit says what becomes of one message of the history.
type Edit struct {
	// Seq is the message, or -1 if After is to open the history.
	Seq int
	// If Dropped is set the message goes. Otherwise Message replaces it, unless that is nil.
	Dropped bool
	Message *Message
	// After are new messages that follow it.
	After []Message
}

// A Message is one of the common form, as rules have left it.
type Message struct {
	// Role is User, Assistant or Result. A result or a reply may have become a user's message.
	Role chain.Role
	// CallID, Tool and Failed are for a result.
	CallID, Tool string
	Failed       bool
	Blocks       []Block
}

// A Block is one block of a [Message].
type Block struct {
	// From is the block's index in the message that is replaced, or -1 if it is new. It counts
	// the blocks as [Dialect.Message] gives them. Blocks that no From names have been dropped.
	From int
	// Same is set if the block is as it was. If it is not, but it has kept its kind, a writer
	// changes only the fields below in the stored block. A block that changes its kind becomes Text.
	Same bool
	Kind chain.Kind
	// These are JSON, as in [chain.Block]. An image has its base64 as Text, and its media type as Name.
	Text, ID, Name, Arguments, Signature chain.Value
}

// A Linker is a [Copier] whose records have ids of items on the server, which the common form lacks.
type Linker interface {
	// ForgetItemIDs has Copy leave them out.
	ForgetItemIDs()
}
