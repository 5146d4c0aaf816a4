package wire

import (
	"context"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/limits"
)

// Driver is the side of package chain that codecs call.
var Driver = chain.Chain{}.Driver

// open starts the transcript and decodes the whole history, so that rules can
// ask about what lies ahead.
func (r *Request) open(ctx context.Context, run codec.Run) {
	r.tr = Driver.Open(ctx, r, driver.Source{
		Doc: &r.Doc, Root: r.top, Input: r.Input(), List: r.isList(), TooManyChanges: errTooManyChanges,
		Stateful: r.format.Stateful != nil && r.format.Stateful(r), HoldsChanges: r.holdsChanges,
		Grouped: r.format.Grouped, TextAfterResults: r.format.TextAfterResults, NoSystemRole: r.format.NoSystemRole,
	}, run.OnChange)
	r.hints = r.tr.Hints()
	history := r.Find(r.history())
	start, end := r.Span(history)
	r.historyBytes = end - start
	if r.Kind(history) == '"' { // a string as the history is short for one user message
		r.message = history
		r.Content(r.Turn(Plain, history, chain.Facts{Role: chain.User}), history, nil)
	}
	for message := range r.Items(history) {
		r.ReadAhead(message)
		r.message, r.blocks = message, 0
		r.format.Decode(r, message)
		r.index++
		if len(r.input) > limits.Turns {
			return
		}
	}
}

// placeOf returns the place of node n of the message being decoded.
func (r *Request) placeOf(n driver.Node, block int32) chain.Place {
	offset, _ := r.Span(n)
	return chain.Place{Offset: int64(offset), Message: r.index, Block: block}
}

// locate points o at node n of the message being decoded.
func (r *Request) locate(o *driver.Origin, shape *Shape, n driver.Node) {
	o.Doc, o.Message = &r.Doc, r.message
	shape.Read(&r.Doc, n, o)
}

// Turn starts a turn at node n: the message being decoded, or a block of it.
func (r *Request) Turn(shape *Shape, n driver.Node, facts chain.Facts) *chain.Turn {
	block := int32(-1)
	if n != r.message {
		block = r.blocks
		r.blocks++
	}
	facts.Seq = len(r.input)
	facts.BeforeCompaction = int(r.index) < r.hints.BeforeCompaction
	facts.OtherModel = int(r.index) < r.hints.OtherModel
	t := Driver.Turn(r.tr, facts, r.placeOf(n, block))
	r.locate(&t.Origin, shape, n)
	r.input = append(r.input, t)
	return t
}

// Stateful reports whether part of the history is on the server.
func (r *Request) Stateful() bool { return r.tr.Stateful() }

// Latest returns the turn that was started last, or nil.
func (r *Request) Latest() *chain.Turn {
	if len(r.input) == 0 {
		return nil
	}
	return r.input[len(r.input)-1]
}

// Reply returns the assistant turn that the item at n belongs to, in formats where a run of the
// model's items is one turn. It starts a turn unless the latest turn is the assistant's.
func (r *Request) Reply(n driver.Node) *chain.Turn {
	if t := r.Latest(); t != nil && t.Role() == chain.Assistant {
		return t
	}
	return r.Turn(Plain, n, chain.Facts{Role: chain.Assistant})
}

// Block adds node n to t as a block of this shape.
func (r *Request) Block(t *chain.Turn, shape *Shape, n driver.Node) {
	r.blockCount++
	if r.blockCount > limits.Blocks {
		return
	}
	// A block that is nested in a result or in another block is reported at the outer block's index.
	// That index is negative if t is a whole message, and the block then gets the next index in the message.
	block := t.Place().Block
	if block < 0 {
		block = r.blocks
		r.blocks++
	}
	if shape.kind == chain.Image {
		r.images++
	}
	if r.depth == 0 && r.index >= 0 {
		start, end := r.Span(n)
		r.blockBytes += end - start
	}
	b := Driver.Block(t, shape.kind, r.placeOf(n, block))
	r.locate(&b.Origin, shape, n)
	if len(shape.nested) > 0 {
		r.decodeInnerList(b, shape.nested)
	}
}

// Content adds content, a string or a list of blocks, to t. An empty string adds no block.
func (r *Request) Content(t *chain.Turn, content driver.Node, shapeOf func(*Request, driver.Node) *Shape) {
	if r.Kind(content) == '"' {
		if start, end := r.Span(content); end-start > len(`""`) {
			r.Block(t, BareText, content)
		}
		return
	}
	for n := range r.Items(content) {
		r.Block(t, shapeOf(r, n), n)
	}
}

// Output is like Content, for the content of a result. If the content is neither a string nor a
// list of parts that each have a "type", it becomes one Data block.
func (r *Request) Output(t *chain.Turn, content driver.Node, shapeOf func(*Request, driver.Node) *Shape) {
	kind := r.Kind(content)
	proper := kind == 0 || kind == 'n' || kind == '"' || kind == '['
	for n := r.Next(content, 0); n != 0 && proper; n = r.Next(content, n) {
		proper = r.Kind(r.Get(n, "type")) == '"'
	}
	if proper {
		r.Content(t, content, shapeOf)
	} else {
		r.Block(t, BareData, content)
	}
}
