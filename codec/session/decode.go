package session

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// maxBlocks is the most blocks that one message may have. It bounds the memory that a turn takes.
const maxBlocks = 50_000

// A decoder makes turns of a session's messages in the second pass, and is the codec that package chain calls. A
// turn's Seq is its index in the history.
type decoder struct {
	*Session
	tr     *chain.Transcript
	view   View
	images int // how many images the history has, or -1 until they are counted

	// These cache the last call of view.OtherModel: its argument and its answer.
	model      Model
	otherModel bool
}

// Reread decodes message seq. It returns nil for a message that the view leaves out.
func (d *decoder) Reread(seq int) (*chain.Turn, error) {
	m, err := d.index.Dialect.Message(seq)
	if err != nil {
		return nil, err
	}
	holder, doc, message, place := m.Document, &m.Doc, m.Node, m.Entry.Place()
	if d.view.AsUser {
		message = asUser(doc, message)
	}
	if message == 0 {
		d.index.Release(holder)
		return nil, nil
	}
	shape, facts := wire.Plain, m.Facts
	facts.Seq, facts.Role, facts.BeforeCompaction = seq, chain.OtherRole, seq < d.compacted && !d.view.Verbatim
	switch string(doc.Word(message, "role")) {
	case "user":
		facts.Role = chain.User
	case "assistant":
		facts.Role, facts.Stop = chain.Assistant, stops[string(doc.Word(message, "stopReason"))]
		facts.OtherModel = d.byOtherModel(doc, message)
	case "toolResult":
		shape, facts.Role, facts.Failed = result, chain.Result, doc.Kind(doc.Get(message, "isError")) == 't'
	}
	locate := func(o *driver.Origin, shape *wire.Shape, n driver.Node) {
		o.Doc, o.Message = holder, message
		shape.Read(doc, n, o)
	}
	place.Message, place.Block = int32(seq), -1
	t := wire.Driver.Turn(d.tr, facts, place)
	locate(&t.Origin, shape, message)

	content := doc.Get(message, "content")
	if doc.Kind(content) == '"' && !doc.Value(content).Empty() {
		locate(&wire.Driver.Block(t, chain.Text, place).Origin, wire.BareText, content)
	}
	for n := range doc.Items(content) {
		if place.Block++; place.Block == maxBlocks {
			return nil, &codec.LimitError{Line: int(place.Line), Limit: maxBlocks, Of: "blocks"}
		}
		if d.view.AsUser {
			n = normalizeAttachment(doc, n)
		}
		shape := shapeOf(doc, n)
		locate(&wire.Driver.Block(t, shape.Kind(), place).Origin, shape, n)
	}
	return t, nil
}

func (d *decoder) byOtherModel(doc *span.Doc, message driver.Node) bool {
	id := doc.Word(message, "model")
	if d.view.OtherModel == nil {
		return false
	}
	if len(id) == 0 || string(id) != d.model.ID || string(doc.Word(message, "api")) != d.model.API {
		provider, api := doc.Word(message, "provider"), doc.Word(message, "api")
		d.model = Model{Provider: string(provider), API: string(api), ID: string(id)}
		d.otherModel = d.view.OtherModel(d.model)
	}
	return d.otherModel
}

func (d *decoder) NewTurn(doc driver.Document, facts chain.Facts, call *chain.Block) (driver.Origin, bool) {
	holder, ok := doc.(*store.Document)
	if !ok {
		holder = d.index.NewDocument(nil)
	}
	var o driver.Origin
	if facts.Role == chain.Result {
		o = result.Origin(&holder.Doc, call.ID(), call.Name())
	} else {
		o = wire.RoleMessage(facts.Role).Origin(&holder.Doc, nil, nil)
	}
	o.Doc = holder
	return o, true
}

func (*decoder) NewText(t *chain.Turn) driver.Origin {
	holder := documentOf(t)
	o := text.Origin(&holder.Doc, nil, nil)
	o.Doc = holder
	return o
}

// Merge is called when a rule joins two turns. If a finished turn joins an interrupted one, the result takes the
// finished turn's stop reason, because agents skip interrupted turns when they load a session.
func (*decoder) Merge(into, from *chain.Turn) (lost bool) {
	if into.Facts().Stop.Interrupted() && !from.Facts().Stop.Interrupted() {
		documentOf(into).Set(into.Origin.Node, "stopReason", from.Member("stopReason"))
	}
	return false
}

func documentOf(t *chain.Turn) *store.Document { return t.Origin.Doc.(*store.Document) }

func (d *decoder) ResultAhead(key chain.Value, seq int) bool {
	return d.index.Dialect.ResultAhead(key, seq)
}

// Images counts the images in the history. That takes an extra pass, which few rules ask for.
func (d *decoder) Images() int {
	if d.images >= 0 {
		return d.images
	}
	d.images = 0
	for seq := range d.length {
		m, err := d.index.Dialect.Message(seq)
		if err != nil {
			break // Stream reports the error when it reaches this message
		}
		for n := range m.Items(m.Get(m.Node, "content")) {
			if shapeOf(&m.Doc, n).Kind() == chain.Image {
				d.images++
			}
		}
		d.index.Release(m.Document)
	}
	return d.images
}

func (d *decoder) Crowded() bool { return d.index.Crowded() }

func (d *decoder) Release(doc driver.Document) {
	if holder, ok := doc.(*store.Document); ok {
		d.index.Release(holder)
	}
}

// A session's turns have no system prompt or framing around them, and none of the finer points of a wire format.

func (*decoder) SystemPrompt() *chain.Turn                { return nil }
func (*decoder) Overhead() (outside, framing int)         { return 0, 0 }
func (*decoder) HasUnknown(*chain.Turn) bool              { return false }
func (*decoder) Resumed(*chain.Turn) bool                 { return false }
func (*decoder) MayAnswer(*chain.Turn, *chain.Block) bool { return true }
func (*decoder) ToolName(*chain.Turn) chain.Value         { return nil }
func (*decoder) Unlink(*chain.Block, string)              {}
