package chain

import (
	"context"
	"sync"

	"github.com/turnwash/turnwash/internal/driver"
)

// This file is the side of the package that only codecs use. They reach it through Chain.Driver and
// element.Origin, which stay out of the documentation because they are fields of unexported types.

// A codec does the parts of a run that depend on the wire format. A method without a comment implements the
// method of [Turn] or [Transcript] that has its name.
type codec interface {
	// NewTurn returns an empty turn in doc, or in a document of the codec's choice if doc is nil.
	// A result answers call, and ok is false if the format cannot express such a result. In a request
	// call may be nil, for a call that is stored on the server.
	NewTurn(doc driver.Document, facts Facts, call *Block) (o driver.Origin, ok bool)
	// NewText returns an empty text block object, of the type that suits t's role.
	NewText(t *Turn) driver.Origin
	// Merge copies the members of from's message that are not blocks to into's, and reports whether any was lost.
	Merge(into, from *Turn) (lost bool)
	// TextEditor is called before the first turn. The function that it returns edits all text of a block or,
	// with kind zero, the text of a turn outside its blocks, or of the transcript outside its turns.
	TextEditor() textEditor
	// Unlink removes a block's reference to earlier reasoning that has been dropped.
	Unlink(b *Block, reason string)
	// ToolName returns the name in the call that a result answers.
	ToolName(result *Turn) Value

	SystemPrompt() *Turn
	ResultAhead(key Value, seq int) bool
	Images() int
	Overhead() (outside, framing int)
	HasUnknown(*Turn) bool
	Resumed(*Turn) bool
	MayAnswer(result *Turn, call *Block) bool

	// Crowded reports whether a session's turns take too much memory. A [Queue] then frees those it is given,
	// and later calls Reread to decode them again.
	Crowded() bool
	Reread(seq int) (*Turn, error)
	// Release says that a session's turn which used doc has been recycled.
	Release(doc driver.Document)
}

// A textEditor reports as unsigned that the edit invalidated a signature.
type textEditor = func(o *driver.Origin, kind Kind, edit func(string) string) (changed, unsigned bool, err error)

// An engine has what a codec may call: it opens a transcript, decodes turns and blocks into it, passes the turns
// to the stage that Start returns, and closes it.
type engine struct{}

type forCodecs struct{ Driver engine }

// runBuffers is the memory that one run passes on to the next, which keeps allocations from growing with the
// turns. The Transcript itself is never reused, so that a second Close cannot end another caller's run.
type runBuffers struct {
	links []link
	pool  pool
	calls []*Block // see [Transcript.callBefore]
	held  []Change // see [driver.Source.HoldsChanges]
}

var (
	bufferPool = sync.Pool{New: func() any { return new(runBuffers) }}
	noFields   driver.Layout
)

// Open begins a run. If onChange is nil, nobody listens to the changes.
func (engine) Open(ctx context.Context, c codec, source driver.Source, onChange func(Change)) *Transcript {
	tr := &Transcript{ctx: ctx, codec: c, source: source, onChange: onChange, idle: link{rule: &unattributed}}
	tr.runBuffers, _ = bufferPool.Get().(*runBuffers)
	tr.tr, tr.running, tr.place = tr, &tr.idle, Place{Message: -1, Block: -1}
	tr.Origin = driver.Origin{Doc: source.Doc, Node: source.Root, Layout: &noFields}
	return tr
}

// Turn starts a turn of the input, whose Origin the codec then fills in. It may recycle every turn that has left
// the chain.
func (engine) Turn(tr *Transcript, facts Facts, place Place) *Turn {
	tr.roles |= facts.Role
	if tr.pool.retired != nil {
		tr.recycle()
	}
	t := tr.newTurn(facts)
	t.place = place
	return t
}

// Block adds a block of the input to the end of t. The codec must set all of its Origin, which may hold old values.
func (engine) Block(t *Turn, kind Kind, place Place) *Block {
	b := t.tr.newBlock(kind, place)
	t.link(b, nil)
	t.tr.kinds |= kind
	t.facts.Reasoned = t.facts.Reasoned || kind == Thinking
	return b
}

// Nest gives b an empty [Block.Inner], and returns it.
func (e engine) Nest(b *Block) *Turn {
	b.inner = e.Turn(b.tr, Facts{Role: User, Seq: b.turn.facts.Seq}, b.place)
	b.inner.Origin = driver.Origin{Doc: b.Origin.Doc, Layout: &noFields, Node: b.Origin.Node, Message: b.Origin.Message}
	return b.inner
}

// MarkBeforeResult sets [Facts.BeforeResult], which a codec finds out only after it has started t.
func (engine) MarkBeforeResult(t *Turn) { t.facts.BeforeResult = true }

// MarkReferring says that the history refers to items that the server has stored.
func (engine) MarkReferring(tr *Transcript) { tr.referring = true }

// Start starts the rules, and returns the stage that takes the transcript's turns. The turns that the rules pass
// on reach sink. The stage returns a rule's error or panic as a [RuleError].
func (engine) Start(c Chain, tr *Transcript, sink Stage) Stage {
	tr.sink = sink
	c.start(tr)
	return entrance{tr}
}

// Held returns the changes that a run has held back. They are valid until Close.
func (engine) Held(tr *Transcript) []Change { return tr.held }

// Close ends the run. Nothing taken from tr may be used afterwards. A second call does nothing.
func (engine) Close(tr *Transcript) {
	m := tr.runBuffers
	if m == nil {
		return
	}
	tr.recycle()
	*tr = Transcript{} // pooled turns still point to tr, and must not keep the input alive
	const maxPooledChanges = 1 << 16
	if !m.pool.oversized() && cap(m.held) <= maxPooledChanges {
		clear(m.links)
		m.held = m.held[:0]
		m.pool.reset()
		bufferPool.Put(m)
	}
}
