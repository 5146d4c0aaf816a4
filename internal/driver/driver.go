// Package driver has the types in which a codec tells package chain where a transcript's turns and blocks are.
// What a codec must do, and what it may call, is in chain's driver.go.
package driver

import (
	"iter"
	"strings"
)

// A Node identifies a JSON value in a [Document]. Zero means no value.
type Node int32

// A Document is parsed JSON that can be edited in place. Paths are those of chain.Object; the empty path is the
// node itself.
type Document interface {
	// JSON returns the node's current value, or nil.
	JSON(Node) []byte
	// Find returns the node at a path below n, or zero.
	Find(n Node, path string) Node
	// Get returns the member of an object with exactly this name, or zero.
	Get(object Node, name string) Node
	// Next returns the element of an array that follows prev, or its first if prev is zero.
	Next(array, prev Node) Node
	// Members iterates over the members of an object.
	Members(object Node) iter.Seq2[[]byte, Node]
	// New adds a copy of a value to the document, without a parent.
	New(value []byte) Node
	// Set puts a copy of a value at a path below n, or deletes what is there if the value is nil. It reports
	// whether that changed anything.
	Set(n Node, path string, value []byte) bool
	// Replace is Set for a member that has been found already.
	Replace(member Node, value []byte) bool
	// Overwrite replaces len(with) bytes of the input, starting at offset.
	Overwrite(offset int, with []byte)
}

// NumFields is the number of chain.Field constants.
const NumFields = 5

// A Layout says where one shape of turn or block keeps its fields.
type Layout struct {
	// Paths has a path for each chain.Field that the shape can hold.
	Paths  [NumFields]string
	Traits Trait
	// TypePrefix is the start of an attachment's media type, such as "image/", if the format leaves that out.
	TypePrefix string
	// Source and MediaType are the paths of an attachment's data or link, and of its media type. If Source is
	// empty, they are its text and name fields.
	Source, MediaType string
	// Prose lists the paths of members that hold text for the model, separated by spaces. It is for
	// blocks other than text blocks, such as a search result with a "title" and "content".
	Prose string
}

// A Trait is a peculiarity of a [Layout]. Traits combine with |.
type Trait uint8

// The traits.
const (
	Bare      Trait = 1 << iota // the node is the text itself and not a block object, as in "content":"hi"
	DataURL                     // an attachment is a URL, with its media type inside
	Quoted                      // a call's arguments are a string of JSON
	Async                       // a call may go without a result
	Unscaled                    // an image is to be seen at full resolution
	Textual                     // a file consists of passages of text, as a search result does
	Recording                   // a file is audio or video
)

// Is reports whether l has the trait.
func (l *Layout) Is(t Trait) bool { return l.Traits&t != 0 }

// Inline returns the text and the name fields of an attachment with this base64 data.
func (l *Layout) Inline(mediaType string, data []byte) (text, name string) {
	prefix := ""
	if l.Is(DataURL) {
		prefix = "data:" + mediaType + ";base64,"
	}
	return prefix + string(data), strings.TrimPrefix(mediaType, l.TypePrefix)
}

// An Origin ties a turn or block to the JSON behind it.
type Origin struct {
	Doc     Document
	Layout  *Layout
	Node    Node
	Message Node            // the wire message that holds Node, or is Node; zero if new
	Fields  [NumFields]Node // the nodes at Layout.Paths

	Reshaped  bool // the turn is new, or its role or list of blocks has changed
	Regrouped bool // a rule has joined the turn to a message, or taken it out of one
}

// A Source describes a transcript.
type Source struct {
	// Doc and Root are the request, or the header of a session.
	Doc  Document
	Root Node
	// Input is the body of a request. It is nil for a session, whose turns are recycled during the run.
	Input []byte
	// List is set if Input is only a list of messages.
	List bool
	// Stateful is set if part of the history is on the server.
	Stateful bool
	// Grouped is set if results are blocks of a user message.
	Grouped bool
	// TextAfterResults is set if user content that follows a new or moved result is written into
	// the same message as that result.
	TextAfterResults bool
	// NoSystemRole is set if a system turn can only be written as a user turn.
	NoSystemRole bool
	// HoldsChanges is set if the changes are collected for the codec, and not passed to a listener.
	HoldsChanges bool
	// TooManyChanges, unless it is nil, is the error of a run that passes limits.Changes.
	TooManyChanges error
}
