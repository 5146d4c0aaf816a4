// Package store has what the session formats share: reading a file by offset, indexing it, salvaging damaged lines, and
// writing repairs and copies. Each agent has a [Format], and a [Dialect] that knows what its records mean.
//
// A record is one JSON value in a file, usually a line. An [Entry] is what the index keeps of a record. A torn line was
// cut off by a crash, and a lost line is any that is not a valid record. The history is the list of messages that the
// agent would send to the model next. A compaction replaces the older part of the history by a summary. The common form
// is pi's format for a message, to which every dialect converts its own.
package store

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/driver"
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
// A dialect refuses a file by calling the index's Fail.
type Dialect interface {
	// Add indexes a line of valid JSON, or says why it is no record. The line is then treated like a torn one.
	Add(r Record) (problem string)
	// Lose is called for each line, or piece of a line, that is not a valid record.
	Lose(piece []byte)
	// Finish ends the first pass.
	Finish()

	// History returns the number of messages, and how many at the start predate the last compaction. It is called once,
	// and never during a repair.
	History() (length, compacted int)
	// Message returns the message with index seq.
	Message(seq int) (Loaded, error)
	// ResultAhead reports whether a result for the call with this id may still come after message seq.
	ResultAhead(id chain.Value, seq int) bool
	// LastModel returns the model that the session used or chose last.
	LastModel() Model
	Preamble() Preamble
	// Summary returns what the session says about itself.
	Summary() Summary
	// Copy writes the session anew. It leaves out torn lines, and the errors that are stored after the last reply.
	// Records that no edit touches keep their bytes, apart from ids.
	Copy(w io.Writer, how Copying) error
}

// A Loaded is a message of the history in the common form. Its document must be released.
type Loaded struct {
	*Document
	Node driver.Node
	// Entry is where the message starts.
	Entry *Entry
	// Facts has those facts that the common form has no member for.
	Facts chain.Facts
}

// A dialect embeds its index, and so has the following methods unless it needs others.

// Lose does nothing, as suits a format whose records do not depend on each other.
func (*Index) Lose([]byte) {}

// Finish links the entries to their parents.
func (x *Index) Finish() { x.LinkParents() }

// ResultAhead looks in x.Results.
func (x *Index) ResultAhead(id chain.Value, seq int) bool { return x.Results.After(id, seq) }

// Preamble is empty, as for an agent that stores neither its system prompt nor its tools.
func (*Index) Preamble() Preamble { return Preamble{} }

// A Preamble is what a session stores of a request besides its history. Either part may be empty.
type Preamble struct {
	System string
	Tools  []Tool
}

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	// Parameters is a JSON Schema.
	Parameters json.RawMessage
}

// ToolOf reads the declaration of a tool, whose schema is in the given member.
func ToolOf(declaration rawjson.Object, schema string) Tool {
	return Tool{declaration.Text("name"), declaration.Text("description"), bytes.Clone(declaration.Get(schema))}
}

// A Model identifies the model that wrote a turn, in the session's own spelling.
type Model struct{ Provider, API, ID string }

// A Record is a parsed record of the file. Its values are valid only during [Dialect.Add].
type Record struct {
	rawjson.Object
	// Entry has the record's position. A dialect that wants to keep the record fills in the other fields, and adds the
	// entry to [Index.Entries].
	Entry   Entry
	line    line
	counted int // how far Part has counted lines
}

// Part returns a value nested in the record as a record of its own. The parts of a document must be taken in order.
func (r *Record) Part(o rawjson.Object) *Record {
	start, end := o.Span()
	if r.counted = max(r.counted, r.line.start); start > r.counted {
		r.line.number += int32(bytes.Count(r.line.doc.Input()[r.counted:start], []byte("\n")))
		r.counted = start
	}
	offset := r.line.offset + int64(start-r.line.start)
	return &Record{Object: o, Entry: Entry{offset: offset, length: int32(end - start), line: r.line.number}}
}
