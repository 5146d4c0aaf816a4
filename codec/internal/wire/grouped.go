package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/limits"
)

// Grouped decodes and encodes a format whose results are blocks of a user
// message: it splits such a message into turns, and puts them together again.
type Grouped struct {
	// Content is the member that holds a message's blocks.
	Content string
	// Strings is set if the content may be a string.
	Strings bool

	// Role returns the role of a message.
	Role func(r *Request, message driver.Node) chain.Role
	// ShapeOf returns the shape of a block. For a result, the shape's kind is zero.
	ShapeOf func(r *Request, block driver.Node, role chain.Role) *Shape
	// DecodeResult makes a turn of a result block.
	DecodeResult func(r *Request, block driver.Node, facts chain.Facts)

	// NewShape returns the shape in which to write a block that is not [Whole].
	NewShape func(*chain.Block) *Shape
	// EncodeResult writes the blocks of a result turn into its node.
	EncodeResult func(r *Request, t *chain.Turn)
}

// Decode is a [Format.Decode].
func (g *Grouped) Decode(r *Request, message driver.Node) {
	role, content := g.Role(r, message), r.Get(message, g.Content)
	kind := r.Kind(content)
	if kind != '[' && kind != '{' || role == chain.OtherRole && !g.holdsResults(r, content) {
		t := r.Turn(Plain, message, chain.Facts{Role: role})
		if role != chain.OtherRole || r.Roleless(message) {
			r.Content(t, content, func(r *Request, n driver.Node) *Shape { return g.ShapeOf(r, n, role) })
		}
		return
	}
	first := len(r.input)
	var t *chain.Turn
	for n := range r.Items(content) {
		if len(r.input) > limits.Turns {
			return
		}
		shape, attached := g.ShapeOf(r, n, role), len(r.input) > first
		if shape.kind == 0 {
			if t != nil && role == chain.User {
				Driver.MarkBeforeResult(t)
			}
			g.DecodeResult(r, n, chain.Facts{Role: chain.Result, Attached: attached, InAssistant: role != chain.User})
			t = nil
			continue
		}
		if t == nil {
			t = r.Turn(Plain, message, chain.Facts{Role: role, Attached: attached})
		}
		r.Block(t, shape, n)
	}
	if len(r.input) == first {
		r.Turn(Plain, message, chain.Facts{Role: role})
	}
}

func (g *Grouped) holdsResults(r *Request, content driver.Node) bool {
	for n := range r.Items(content) {
		if g.ShapeOf(r, n, chain.User).kind == 0 {
			return true
		}
	}
	return false
}

// Encode is a [Format.Encode].
func (g *Grouped) Encode(r *Request, turns []*chain.Turn) {
	var used driver.Node // the last input message written; if its turns were split up, the later ones need a new message
	for len(turns) > 0 {
		size, message := group(turns)
		switch {
		case message == 0 && r.Composing:
			message = g.compose(r, turns[:size])
		case message == 0 || message == used:
			message = g.newMessage(r, turns[0])
			g.fill(r, message, turns[:size])
		default:
			used = message
			g.fill(r, message, turns[:size])
		}
		r.Emit(message)
		turns = turns[size:]
	}
}

// group returns how many of the leading turns go into one wire message, and the message of the
// input that can be reused for them, or zero.
func group(turns []*chain.Turn) (size int, message driver.Node) {
	var prev chain.Predecessor
	for i, t := range turns {
		if i > 0 && !prev.SharesMessage(t) {
			return i, message
		}
		if message == 0 && !t.Placed() && (!t.Facts().InAssistant || !t.Origin.Regrouped) {
			message = t.Origin.Message
		}
		prev.Advance(t)
	}
	return len(turns), message
}

// newMessage returns a message for a group of turns that cannot reuse a message of the input.
func (g *Grouped) newMessage(r *Request, first *chain.Turn) driver.Node {
	role := first.Role()
	if role == chain.Result {
		role = chain.User
	} else if o := &first.Origin; o.Node != o.Message {
		return o.Node
	}
	message := r.Literal(r.format.Message(role).skeleton)
	if first.Placed() && first.Role() != chain.Result && r.Claim(first.Origin.Message) {
		r.copyMembers(message, first.Origin.Message)
	}
	return message
}

// fill writes the blocks and results of the turns as the content of message.
func (g *Grouped) fill(r *Request, message driver.Node, turns []*chain.Turn) {
	if t := turns[0]; len(turns) == 1 && t.Role() != chain.Result {
		isList := r.Kind(r.Get(message, g.Content)) == '['
		if message == t.Origin.Message && !t.Origin.Reshaped && (!isList || t.Role() == chain.OtherRole) {
			return
		}
		r.StoreContent(message, g.Content, t, nil, g.NewShape, g.Strings && !isList)
		return
	}
	for _, t := range turns {
		other, joined := t.Origin.Message, t.Origin.Regrouped && t.Facts().Attached
		if joined && other != message && r.Claim(other) {
			r.copyMembers(message, other)
		}
	}
	g.content(r, turns).Store(message, g.Content)
}

// compose returns a message for turns of another format. Nothing edits it, so it needs no index.
func (g *Grouped) compose(r *Request, turns []*chain.Turn) driver.Node {
	t := turns[0]
	if g.Strings && len(turns) == 1 && t.Role() != chain.Result && t.First() == t.Last() && !t.Has(^chain.Text) {
		r.StoreContent(t.Origin.Node, g.Content, t, nil, g.NewShape, true)
		return t.Origin.Node
	}
	return r.Enclose(r.format.Message(t.Role()).skeleton, g.Content, g.content(r, turns).take())
}

// content lists the blocks and results of the turns.
func (g *Grouped) content(r *Request, turns []*chain.Turn) List {
	list := r.List()
	for _, t := range turns {
		if t.Role() != chain.Result {
			list.AddBlocks(t, chain.AnyKind, g.NewShape)
			continue
		}
		if Rebuilt(t) {
			g.EncodeResult(r, t)
		}
		list.Add(t.Origin.Node)
	}
	return list
}
