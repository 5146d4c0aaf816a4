package chain

import (
	"context"
	"iter"
	"strings"
	"sync"
)

// This file holds the API that codecs use. They call it through package driver.

// A Node identifies a JSON value in a [Document]. Zero means no value.
//
// Deprecated: Rules have no use for it. Codecs use driver.Node.
type Node int32

// A Document is parsed JSON that can be edited in place. Paths are those of
// [Object]; the empty path is the node itself.
//
// Deprecated: Rules have no use for it. Codecs use driver.Document.
type Document interface {
	// Value returns the node's current JSON.
	Value(Node) Value
	// Member returns the JSON at a path below n, or nil.
	Member(n Node, path string) Value
	// Find returns the node at a path below n, or zero.
	Find(n Node, path string) Node
	// Next returns the element of an array that follows prev, or its first if
	// prev is zero.
	Next(array, prev Node) Node
	// Members iterates over the members of an object.
	Members(object Node) iter.Seq2[[]byte, Node]
	// New adds a copy of a value to the document, without a parent.
	New(Value) Node
	// Set puts a copy of v at a path below n, or deletes what is there if v is
	// nil. It reports whether that changed anything.
	Set(n Node, path string, v Value) bool
	// Overwrite replaces len(with) bytes of the input, starting at offset.
	Overwrite(offset int, with []byte)
}

// A Layout says where one shape of turn or block keeps its fields.
//
// Deprecated: Rules have no use for it. Codecs use driver.Layout.
type Layout struct {
	// Paths has a path for each field that the shape can hold.
	Paths [NumFields]string
	// Bare is set if the node is the FieldText itself and not a block object, as in "content":"hi".
	Bare bool
	// DataURL is set if an image is a URL, with its media type inside.
	DataURL bool
	// Subtype is set if an image's media type is written without "image/".
	Subtype bool
	// Async is set if a call may go without a result.
	Async bool
	// Unscaled is set if an image is to be seen at full resolution.
	Unscaled bool
	// Textual is set if a file consists of passages of text, as a search result does.
	Textual bool
	// Recording is set if a file is audio or video.
	Recording bool
	// Prose lists the paths of members that hold text for the model, separated by spaces. It is for
	// blocks other than text blocks, such as a search result with a "title" and "content".
	Prose string
}

// An Origin ties a turn or block to the JSON behind it.
//
// Deprecated: Rules have no use for it. Codecs use driver.Origin.
type Origin struct {
	Doc     Document
	Layout  *Layout
	Node    Node
	Message Node            // the wire message that holds Node, or is Node; zero if new
	Fields  [NumFields]Node // the nodes at Layout.Paths
	Place   Place
	Inner   *Turn // see [Block.Inner]
}

// A Codec does the parts of a run that depend on the wire format.
//
// Deprecated: Rules have no use for it. Codecs use driver.Codec.
type Codec interface {
	// NewTurn returns an empty turn in doc, or in a document of the codec's choice if doc is nil.
	// A result answers call, and ok is false if the format cannot express such a result. In a request
	// call may be nil, for a call that is stored on the server.
	NewTurn(doc Document, facts Facts, call *Block) (o Origin, ok bool)
	// NewText returns an empty text block object, of the type that suits t's role.
	NewText(t *Turn) Origin
	// ResultAhead is [Transcript.ResultAhead].
	ResultAhead(key Value, seq int) bool
	// Images counts the images of the transcript.
	Images() int
}

// A streamer is a Codec whose transcripts need not fit in memory.
type streamer interface {
	// Crowded reports whether the turns in use take more memory than the codec allows.
	Crowded() bool
	// Reread decodes the turn numbered seq again.
	Reread(seq int) (*Turn, error)
	// Release tells the codec that a turn which used doc has been recycled.
	Release(doc Document)
}

// The other optional methods of a Codec. Package driver describes them.
type (
	prompter  interface{ SystemPrompt() *Turn }
	toolNamer interface{ ToolName(result *Turn) Value }
	merger    interface {
		Merge(into, from *Turn) (lost bool)
	}
	redactor interface {
		TextEditor() textEditor
		Unlink(b *Block, reason string)
	}
	inspector interface {
		HasUnknown(*Turn) bool
		Resumed(*Turn) bool
		Overhead() (outside, framing int)
		MayAnswer(result *Turn, call *Block) bool
	}
)

// A Source describes a transcript to [Open].
//
// Deprecated: Rules have no use for it. Codecs use driver.Source.
type Source struct {
	// Codec may also have the methods Crowded() bool, Reread(seq int) (*Turn, error) and
	// Release(Document). Turns are then recycled during the run, and while Crowded returns true a
	// [Queue] frees its turns and rereads them later. Package driver lists the other optional
	// methods.
	Codec Codec
	// Doc and Root are the request, or the header of a session.
	Doc  Document
	Root Node
	// Input is the body of a request, and nil for a session.
	Input []byte
	// Stateful is set if part of the history is on the server.
	Stateful bool
	// Referring is set if the history refers to items that the server has stored.
	Referring bool
	// Grouped is set if results are blocks of a user message.
	Grouped bool
	// TextAfterResults is set if user content that follows a new or moved result is written into
	// the same message as that result.
	TextAfterResults bool
	// NoSystemRole is set if a system turn can only be written as a user turn.
	NoSystemRole bool
	// A run that makes more than MaxChanges changes fails with ErrTooManyChanges. An insertion
	// counts as four changes. Zero means no limit.
	MaxChanges        int
	ErrTooManyChanges error
	// OnChange receives each change. Nil means that nobody listens.
	OnChange func(Change)
}

// DecodeTurn starts a turn of the input, whose Origin the codec then fills in. It
// may recycle every turn that has left the chain.
//
// Deprecated: Rules have no use for it. Codecs use driver.StartTurn.
func (tr *Transcript) DecodeTurn(facts Facts) *Turn {
	tr.roles |= facts.Role
	if tr.pool.retired != nil {
		tr.recycle()
	}
	return tr.newTurn(facts)
}

// DecodeBlock adds a block of the input to the end of t, and returns its Origin. The codec must set
// every field of the Origin, which may hold old values.
//
// Deprecated: Rules have no use for it. Codecs use driver.AddBlock.
func (t *Turn) DecodeBlock(kind Kind) *Origin {
	b := t.tr.newBlock(kind)
	t.link(b, nil)
	t.tr.kinds |= kind
	t.facts.Reasoned = t.facts.Reasoned || kind == Thinking
	return &b.origin
}

// Origin returns the JSON behind a turn or block, for its codec to write.
//
// Deprecated: Rules have no use for it. Codecs use driver.TurnOrigin and driver.BlockOrigin.
func (e *element) Origin() *Origin { return &e.origin }

// Reshaped reports whether t is new, or its role or list of blocks has changed.
//
// Deprecated: Rules have no use for it. Codecs use driver.Reshaped.
func (t *Turn) Reshaped() bool { return t.reshaped }

// Regrouped reports whether [Turn.Join] or [Turn.Separate] was called.
//
// Deprecated: Rules have no use for it. Codecs use driver.Regrouped.
func (t *Turn) Regrouped() bool { return t.regrouped }

// DecodeBeforeResult sets [Facts.BeforeResult], which a codec finds out only after it has started
// t.
//
// Deprecated: Rules have no use for it. Codecs use driver.MarkBeforeResult.
func (t *Turn) DecodeBeforeResult() { t.facts.BeforeResult = true }

// runBuffers is the memory that one run passes on to the next, which keeps allocations from growing
// with the turns. Without this pool a request takes 8 to 21% longer, and a small request 60%
// longer. The Transcript itself is never reused, so that a second Close cannot end another caller's
// run.
type runBuffers struct {
	links []link
	pool  pool
	calls []*Block // see [Transcript.callBefore]
}

var (
	bufferPool = sync.Pool{New: func() any { return new(runBuffers) }}
	noFields   Layout
)

// Open starts a run over a codec's source. The codec calls Close afterwards.
//
// Deprecated: Rules have no use for it. Codecs use driver.Open.
func Open(ctx context.Context, source Source) *Transcript {
	tr := &Transcript{ctx: ctx, source: source}
	tr.runBuffers, _ = bufferPool.Get().(*runBuffers)
	tr.streamer, _ = source.Codec.(streamer)
	tr.element = element{tr: tr, origin: Origin{
		Doc: source.Doc, Node: source.Root, Layout: &noFields, Place: Place{Message: -1, Block: -1},
	}}
	return tr
}

// Close ends the run. Nothing taken from tr may be used afterwards.
//
// Deprecated: Rules have no use for it. Codecs use driver.Close.
func (tr *Transcript) Close() {
	m := tr.runBuffers
	if m == nil {
		return
	}
	tr.recycle()
	*tr = Transcript{} // pooled turns still point to tr, and must not keep the input alive
	if !m.pool.oversized() {
		clear(m.links)
		m.pool.reset()
		bufferPool.Put(m)
	}
}

// ImageFields returns FieldText and FieldName of an image in this layout.
func (l *Layout) ImageFields(mediaType string, data []byte) (text, name Value) {
	prefix := ""
	if l.DataURL {
		prefix = "data:" + mediaType + ";base64,"
	}
	if l.Subtype {
		mediaType = strings.TrimPrefix(mediaType, "image/")
	}
	return Quote(prefix + string(data)), Quote(mediaType)
}
