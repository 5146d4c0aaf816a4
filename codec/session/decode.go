package session

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/span"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

// decoder is the second pass, and the [driver.Codec] of a session. A turn's Seq
// is its place in the context.
type decoder struct {
	*indexed
	tr     *chain.Transcript
	view   View
	images int // negative until counted

	// The view's verdict on the model that it was asked about last.
	model      Model
	otherModel bool
}

// Reread decodes a turn. It is nil for a message that the view leaves out.
func (d *decoder) Reread(seq int) (*chain.Turn, error) {
	e := d.tree.entries.at(d.context[seq])
	holder, root, err := d.file.load(e)
	if err != nil {
		return nil, err
	}
	doc := &holder.Doc
	message := d.message(doc, e.kind, root)
	if message == 0 {
		d.file.release(holder)
		return nil, nil
	}
	shape, facts := wire.Plain, chain.Facts{Seq: seq, Role: chain.OtherRole, BeforeCompaction: seq < d.compacted}
	switch string(doc.Word(message, "role")) {
	case "user":
		facts.Role = chain.User
	case "assistant":
		facts.Role, facts.Stop, facts.OtherModel = chain.Assistant, stopOf(doc, message), d.byOtherModel(doc, message)
	case "toolResult":
		shape, facts.Role, facts.Failed = result, chain.Result, doc.Kind(doc.Get(message, "isError")) == 't'
	}
	locate := func(o *driver.Origin, shape *wire.Shape, n driver.Node, block int32) {
		o.Doc, o.Message = holder, message
		o.Place.Offset, o.Place.Line, o.Place.Message, o.Place.Block = e.offset, e.line, int32(seq), block
		shape.Read(doc, n, o)
	}
	t := driver.StartTurn(d.tr, facts)
	locate(driver.TurnOrigin(t), shape, message, -1)

	content, block := doc.Get(message, "content"), int32(0)
	if doc.Kind(content) == '"' && !doc.Value(content).Empty() {
		locate(driver.AddBlock(t, chain.Text), wire.BareText, content, -1)
	}
	for n := range doc.Items(content) {
		if block == maxBlocks {
			return nil, &codec.LimitError{Line: int(e.line), Limit: maxBlocks, Of: "blocks"}
		}
		shape := shapeOf(doc, n)
		locate(driver.AddBlock(t, shape.Kind()), shape, n, block)
		block++
	}
	return t, nil
}

func (d *decoder) byOtherModel(doc *span.Doc, message driver.Node) bool {
	id := doc.Word(message, "model")
	if d.view.OtherModel == nil {
		return false
	}
	if len(id) == 0 || string(id) != d.model.ID || string(doc.Word(message, "api")) != d.model.API {
		d.model = modelOf(doc, message)
		d.otherModel = d.view.OtherModel(d.model)
	}
	return d.otherModel
}

func (d *decoder) NewTurn(doc driver.Document, role chain.Role, call *chain.Block) (driver.Origin, bool) {
	holder, ok := doc.(*document)
	if !ok {
		holder = d.file.newDocument(nil)
	}
	var o driver.Origin
	if role == chain.Result {
		o = result.Origin(&holder.Doc, call.ID(), call.Name())
	} else {
		o = wire.RoleMessage(role).Origin(&holder.Doc, nil, nil)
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

// Merge gives an interrupted turn the stop reason of a finished one that joins it,
// since whoever loads a session skips a turn that is marked as interrupted.
func (*decoder) Merge(into, from *chain.Turn) (lost bool) {
	if into.Facts().Stop.Interrupted() && !from.Facts().Stop.Interrupted() {
		documentOf(into).Set(driver.TurnOrigin(into).Node, "stopReason", from.Member("stopReason"))
	}
	return false
}

func documentOf(t *chain.Turn) *document {
	holder, _ := driver.TurnOrigin(t).Doc.(*document)
	return holder
}

func (d *decoder) ResultAhead(key chain.Value, seq int) bool {
	position := 0
	if seq > 0 || seq == 0 && d.compacted == 0 { // a summary stands before entries that are older than it
		position = int(d.context[seq])
	}
	return seq+1 < len(d.context) && d.results.After(key, position)
}

// Images reads the context once more, which is rarely needed.
func (d *decoder) Images() int {
	if d.images >= 0 {
		return d.images
	}
	d.images = 0
	for _, i := range d.context {
		doc, root, err := d.file.load(d.tree.entries.at(i))
		if err != nil {
			break // the pass itself meets the same error
		}
		for n := range doc.Items(doc.Get(max(root, doc.Get(root, "message")), "content")) {
			if shapeOf(&doc.Doc, n) == image {
				d.images++
			}
		}
		d.file.release(doc)
	}
	return d.images
}

func (d *decoder) Crowded() bool { return d.file.held > maxHeldSize }

func (d *decoder) Release(doc driver.Document) {
	if holder, ok := doc.(*document); ok {
		d.file.release(holder)
	}
}
