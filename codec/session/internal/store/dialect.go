// Package store is what all sessions in JSONL share: reading by offset, the index, links
// across lost records, salvage, and the safe replacement of a file. What the records
// mean is up to a [Dialect].
package store

import (
	"io"
	"regexp"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// A Format is one agent's kind of file.
type Format struct {
	Name string
	// Claims reports whether a line, which may be torn, is of this format and no other.
	// It is nil if the format has only whole documents.
	Claims func(line []byte) bool
	// ClaimsDocument reports whether a file that starts so is one JSON document of this format.
	// It is nil if the format has only lines.
	ClaimsDocument func(start []byte) bool
	// IsRecord tells a record from the objects inside one, at which a torn line may happen to end.
	IsRecord func(object []byte) bool
	// ID is the member by which records name each other.
	ID string
	// Unrepairable says why no file of this format may be rewritten, or is empty.
	Unrepairable string
	New          func(*Index) Dialect
	Agent        Agent
}

// A Dialect reads one file. It is given each line in a first pass, and then hands out the
// messages of the active history in the common form, which is pi's.
type Dialect interface {
	// Add indexes a valid record.
	Add(r Record) error
	// Lose is told of each piece of a line that is no valid record.
	Lose(piece []byte)
	// Finish ends the first pass.
	Finish() error

	// History returns how many messages there are, and how many of the first of them predate
	// the last compaction. It is called once, and not for a repair.
	History() (length, compacted int, err error)
	// Message returns one of them, in a document that the caller releases, and the entry that it starts in.
	Message(seq int) (*Document, driver.Node, *Entry, error)
	// ResultAhead reports whether a result with this id may come later than right after its call.
	ResultAhead(id chain.Value, seq int) bool
	// LastModel returns the model that the session used or chose last.
	LastModel() (provider, api, id string, err error)
	// Preamble returns the system prompt, and each tool as JSON with a name, a description and parameters.
	Preamble() (system string, tools []chain.Value, err error)
	// Summary returns what the session says about itself.
	Summary() (Summary, error)
	// Copy writes the session under a new id, and applies the edits, which are in the order of the history. It
	// leaves out torn lines, the errors that are stored after the last reply, and with noItemIDs the ids that the
	// server gave to items. Records that no edit touches keep their bytes, apart from ids.
	Copy(w io.Writer, id string, edits []Edit, noItemIDs bool) error
}

// A Record is a line of valid JSON. Its document is good only while it is being added.
type Record struct {
	*span.Doc
	Root driver.Node
	// Entry has its place in the file, and is the dialect's to complete and add.
	Entry Entry
	line  line
}

// Field returns the value at a path in the record.
func (r *Record) Field(path string) chain.Value { return r.Member(r.Root, path) }

// LazyRegexp compiles a regular expression on first use, so that programs do not pay for it at start-up.
func LazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
