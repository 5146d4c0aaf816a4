package chain

// A Node names a value in a [Document]. Zero names none.
type Node int32

// A Document is parsed JSON that can be edited in place. Paths are those of
// [Object]; the empty path is the node itself.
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
	// New adds a copy of a value that is attached to nothing.
	New(Value) Node
	// Set puts a copy of v at a path below n, or deletes what is there if v is
	// nil. It reports whether that changed anything.
	Set(n Node, path string, v Value) bool
	// Overwrite replaces bytes of the input with as many others.
	Overwrite(offset int, with []byte)
}

// A Field is a part of a turn or block that every format has in some place.
type Field uint8

// The fields. A result turn has FieldID and FieldName; the rest are for blocks.
const (
	FieldText      Field = iota // also the value of a Data block, and an image's base64
	FieldID                     // of a call
	FieldName                   // of a tool, or an image's media type
	FieldArguments              // of a call
	FieldSignature
	NumFields
)

// A Layout says where one shape of turn or block keeps its fields.
type Layout struct {
	// Paths has a path for each field that the shape can hold.
	Paths [NumFields]string
	// Bare is set if the node is not a whole block but just its FieldText, as
	// with content given as a string.
	Bare bool
	// DataURL is set if an image is a URL, with its media type inside.
	DataURL bool
	// Subtype is set if an image's media type is written without "image/".
	Subtype bool
	// Async is set if a call may go without a result.
	Async bool
}

// An Origin ties a turn or block to the JSON behind it.
type Origin struct {
	Doc     Document
	Layout  *Layout
	Node    Node
	Message Node            // the wire message that holds Node, or is Node; zero if new
	Fields  [NumFields]Node // what Layout.Paths lead to
	Place   Place
}

// Facts are what a codec knows about a turn.
type Facts struct {
	// Seq rises with each turn of the input.
	Seq  int
	Role Role
	Stop Stop

	Failed           bool // a result that reports an error
	BeforeCompaction bool // written before the history was compacted
	OtherModel       bool // written by another model than the target
	Attached         bool // in one wire message with the turn before it
	BeforeResult     bool // user content with a result after it in its wire message
	InAssistant      bool // a result inside a wire message of the assistant
}

// A Codec does for a run what depends on the format.
type Codec interface {
	// NewTurn returns an empty turn in doc, or in a document of the codec's
	// choice if doc is nil. A result answers call, and says that it failed; ok
	// is false if the format has no such result.
	NewTurn(doc Document, role Role, call *Block) (o Origin, ok bool)
	// NewText returns a whole text block, without text, fit for t.
	NewText(t *Turn) Origin
	// ResultAhead reports whether a result with this id, or failing an id this
	// name, may come after the turn numbered seq.
	ResultAhead(key Value, seq int) bool
	// Images counts the images of the transcript.
	Images() int
}

// A streamer is a Codec whose transcripts need not fit in memory.
type streamer interface {
	// Crowded reports whether the turns alive take more memory than they should.
	Crowded() bool
	// Reread decodes the turn numbered seq again.
	Reread(seq int) (*Turn, error)
	// Release says that the turn that used doc is gone.
	Release(doc Document)
}

// A Source describes a transcript to [Open].
type Source struct {
	// Codec may also have the methods Crowded() bool, Reread(seq int) (*Turn,
	// error) and Release(Document). Turns are then recycled during the run, and
	// a [Queue] gives them back when the codec is crowded.
	Codec Codec
	// Doc and Root are the request, or the header of a session.
	Doc  Document
	Root Node
	// Input is the body of a request, and nil for a session.
	Input []byte
	// Stateful is set if part of the history is on the server.
	Stateful bool
	// OnChange receives each change. Nil means that nobody listens.
	OnChange func(Change)
}

// DecodeTurn starts a turn of the input, whose Origin the codec then fills in. It
// may recycle every turn that has left the chain.
func (tr *Transcript) DecodeTurn(facts Facts) *Turn {
	tr.roles |= facts.Role
	if tr.pool.retired != nil {
		tr.recycle()
	}
	return tr.newTurn(facts)
}

// DecodeBlock adds a block of the input to the end of t, and returns its Origin
// for the codec to fill in whole.
func (t *Turn) DecodeBlock(kind Kind) *Origin {
	b := t.tr.newBlock(kind)
	t.link(b, nil)
	t.tr.kinds |= kind
	return &b.origin
}

// Origin returns the JSON behind a turn or block, for its codec to write.
func (e *element) Origin() *Origin { return &e.origin }

// Reshaped reports whether t is new, or its role or list of blocks has changed.
func (t *Turn) Reshaped() bool { return t.reshaped }

// Placed reports whether a rule made t or moved it.
func (t *Turn) Placed() bool { return t.placed }

// Regrouped reports whether [Turn.Join] or [Turn.Separate] was called.
func (t *Turn) Regrouped() bool { return t.regrouped }

// DecodeBeforeResult sets [Facts.BeforeResult], which a codec learns late.
func (t *Turn) DecodeBeforeResult() { t.facts.BeforeResult = true }
