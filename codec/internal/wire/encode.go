package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// Emit adds a message to the history being written.
func (r *Request) Emit(message driver.Node) { r.messages = append(r.messages, message) }

// Claim reports whether this is the first claim on a message of the input, which
// can be written only once.
func (r *Request) Claim(message driver.Node) bool {
	if r.claimed == nil {
		r.claimed = make(map[driver.Node]bool)
	}
	free := !r.claimed[message]
	r.claimed[message] = true
	return free
}

// Rebuilt reports whether the content of t has to be written anew.
func Rebuilt(t *chain.Turn) bool { return driver.Reshaped(t) || driver.TurnOrigin(t).Message == 0 }

// A List is nodes being gathered for an array. Lists may nest.
type List struct {
	r     *Request
	start int
}

// List starts a list.
func (r *Request) List() List { return List{r, len(r.stack)} }

// Add appends n, unless it is zero.
func (l List) Add(n driver.Node) {
	if n != 0 {
		l.r.stack = append(l.r.stack, n)
	}
}

// Len returns the number of nodes gathered.
func (l List) Len() int { return len(l.r.stack) - l.start }

// Store makes the list the array at a path below n, and empties it.
func (l List) Store(n driver.Node, path string) {
	l.r.SetElements(n, path, l.r.stack[l.start:])
	l.r.stack = l.r.stack[:l.start]
}

// StoreOrDelete is Store for a member that goes with the last of its blocks.
func (l List) StoreOrDelete(message driver.Node, member string) {
	if l.Len() > 0 {
		l.Store(message, member)
	} else if l.r.Decoded(message, member) {
		l.r.Set(message, member, nil)
	}
}

// Decoded reports whether a member gave blocks to its turn, and so must go with
// them. One that was empty, or that a rule set, did not.
func (r *Request) Decoded(message driver.Node, member string) bool {
	n := r.Get(message, member)
	return r.Original(n) && !r.Value(n).Empty()
}

// Node returns the node of b, which it composes if b is not whole. The shape
// comes from shapeOf; if that is nil the format cannot hold b, and the node is zero.
func (r *Request) Node(b *chain.Block, shapeOf func(*chain.Block) *Shape) driver.Node {
	if Whole(b) {
		return driver.BlockOrigin(b).Node
	}
	if shape := shapeOf(b); shape != nil {
		return shape.Compose(&r.Doc, b)
	}
	return 0
}

// StoreContent writes the blocks of t, or those that include picks, at a path below
// n. With asString, a single plain text is written as a string, and none as "".
func (r *Request) StoreContent(n driver.Node, path string, t *chain.Turn, include func(*chain.Block) bool, shapeOf func(*chain.Block) *Shape, asString bool) {
	text, count := chain.Value(`""`), 0
	for b := range t.Blocks() {
		if include == nil || include(b) {
			text, count = b.Text(), count+1
			asString = asString && count == 1 && b.Kind() == chain.Text && !Whole(b)
		}
	}
	if asString {
		r.Set(n, path, text)
		return
	}
	list := r.List()
	for b := range t.Blocks() {
		if include == nil || include(b) {
			list.Add(r.Node(b, shapeOf))
		}
	}
	list.Store(n, path)
}

// Stringify makes the arguments of a composed call a string of JSON, as OpenAI's
// formats want them.
func (r *Request) Stringify(call driver.Node, shape *Shape) {
	path := shape.Paths[chain.FieldArguments]
	if v := r.Value(r.Find(call, path)); !v.IsString() {
		r.Set(call, path, chain.Quote(string(v)))
	}
}

// Unpack returns a node for the object that a string holds, or zero if it holds
// none. Sessions store items of the OpenAI formats in signatures that way.
func (r *Request) Unpack(v chain.Value) driver.Node {
	if inner := chain.Value(v.Bytes()); v.IsString() && inner.IsObject() && span.Prefix(inner) == len(inner) {
		return r.New(inner)
	}
	return 0
}
