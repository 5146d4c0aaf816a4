// Package store has what the session formats share: reading a file by offset, indexing it, salvaging damaged lines, and
// writing repairs and copies. Each agent has a [Format], and a [Dialect] that knows what its records mean.
//
// A record is one JSON value in a file, usually a line. An [Entry] is what the index keeps of a record. A torn line was
// cut off by a crash, and a lost line is any that is not a valid record. The history is the list of messages that the
// agent would send to the model next. A compaction replaces the older part of the history by a summary. The common form
// is pi's format for a message, to which every dialect converts its own.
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
	// Claims reports whether a line, which may be torn, belongs to this format and no other. It is nil if the format's
	// files are single JSON documents.
	Claims func(line []byte) bool
	// ClaimsDocument reports whether a file that starts with these bytes is a single JSON document of this format. It
	// is nil if the format's files always consist of lines.
	ClaimsDocument func(start []byte) bool
	// IsRecord reports whether an object found in a damaged line is a whole record, and not merely an object nested
	// inside a torn record.
	IsRecord func(object []byte) bool
	// ID is the name of the member that holds a record's id, such as "uuid".
	ID string
	// Unrepairable says why files of this format must not be repaired in place. It is empty if they may be.
	Unrepairable string
	New          func(*Index) Dialect
	Agent        Agent
}

// A Dialect reads one file. In the first pass the index gives it each record. After that, it returns the messages of
// the history in the common form. History must be called before any of the methods that follow it here.
//
// A record that cannot be read again appears empty, so callers check the index's Err after the methods that read.
type Dialect interface {
	// Add indexes a valid record.
	Add(r Record) error
	// Lose is called for each line, or piece of a line, that is not a valid record.
	Lose(piece []byte)
	// Finish ends the first pass.
	Finish() error

	// History returns the number of messages, and how many at the start predate the last compaction. It is called once,
	// and never during a repair.
	History() (length, compacted int)
	// Message returns the message with index seq, as a node of a document that the caller must release. It also returns
	// the entry in which the message starts.
	Message(seq int) (*Document, driver.Node, *Entry, error)
	// ResultAhead reports whether a result for the call with this id may still come after message seq. A dialect that
	// puts every result right after its call returns false.
	ResultAhead(id chain.Value, seq int) bool
	// LastModel returns the model that the session used or chose last.
	LastModel() Model
	// Preamble returns the system prompt, and each tool as JSON with a name, a description and parameters.
	Preamble() (system string, tools []chain.Value)
	// Summary returns what the session says about itself.
	Summary() Summary
	// Copy writes the session anew. It leaves out torn lines, and the errors that are stored after the last reply.
	// Records that no edit touches keep their bytes, apart from ids.
	Copy(w io.Writer, how Copying) error
}

// A Model identifies the model that wrote a reply.
type Model struct{ Provider, API, ID string }

// A Record is a parsed record of the file. Its document is valid only during [Dialect.Add].
type Record struct {
	*span.Doc
	Root driver.Node
	// Entry has the record's position. A dialect that wants to keep the record fills in the other fields, and adds the
	// entry to [Index.Entries].
	Entry Entry
	line  line
}

// Field returns the value at a path in the record.
func (r *Record) Field(path string) chain.Value { return r.Member(r.Root, path) }

// LazyRegexp compiles a regular expression on first use, so that programs do not pay for it at start-up.
func LazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
