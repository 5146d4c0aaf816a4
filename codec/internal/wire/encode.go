package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// Emit adds a message to the history being written.
func (r *Request) Emit(message driver.Node) { r.messages = append(r.messages, message) }

// Claim reports whether the caller is the first to ask for this message of the input. Encoders use
// it to write each message at most once, even if rules have spread its blocks over several turns.
func (r *Request) Claim(message driver.Node) bool {
	if r.claimed == nil {
		r.claimed = make(map[driver.Node]bool)
	}
	free := !r.claimed[message]
	r.claimed[message] = true
	return free
}

// Rebuilt reports whether the content of t has to be written anew.
func Rebuilt(t *chain.Turn) bool {
	return t.Origin.Reshaped || t.Origin.Message == 0 && t.Origin.Layout != &written
}

// A List collects the nodes for an array. All lists of a request share one stack, so a list must be
// stored before an older list is added to.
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

// AddBlocks adds the [Request.Node] of each block of these kinds, and returns l.
func (l List) AddBlocks(t *chain.Turn, kinds chain.Kind, shapeOf func(*chain.Block) *Shape) List {
	for b := range t.BlocksOf(kinds) {
		l.Add(l.r.Node(b, shapeOf))
	}
	return l
}

// Len returns the number of nodes gathered.
func (l List) Len() int { return len(l.r.stack) - l.start }

// Store makes the list the array at a path below n, and empties it.
func (l List) Store(n driver.Node, path string) { l.r.SetElements(n, path, l.take()) }

// take empties the list, and returns its nodes, which are valid until the next Add.
func (l List) take() []driver.Node {
	nodes := l.r.stack[l.start:]
	l.r.stack = l.r.stack[:l.start]
	return nodes
}

// StoreOrDelete is like Store, but if the list is empty it deletes the member whose blocks have all
// been removed.
func (l List) StoreOrDelete(message driver.Node, member string) {
	if l.Len() > 0 {
		l.Store(message, member)
	} else if l.r.HadBlocks(message, member) {
		l.r.Set(message, member, nil)
	}
}

// HadBlocks reports whether a member of the message was decoded into blocks. Such a member must be
// deleted when those blocks are gone. A member that was empty in the input, or that a rule set,
// must stay.
func (r *Request) HadBlocks(message driver.Node, member string) bool {
	n := r.Get(message, member)
	return r.Original(n) && !r.Value(n).Empty()
}

// Node returns the node to write for b. If b is not [Whole], Node builds a block in the shape that
// shapeOf returns. It returns zero if that shape is nil, meaning that the format cannot hold b.
func (r *Request) Node(b *chain.Block, shapeOf func(*chain.Block) *Shape) driver.Node {
	if Whole(b) {
		return b.Origin.Node
	}
	if shape := shapeOf(b); shape != nil {
		return shape.Compose(&r.Doc, b)
	}
	return 0
}

// StoreContent writes the blocks of t at a path below n. If include is not nil, it writes only the
// blocks for which include is true. If asString is set, a single bare text is written as a string
// instead of a list, and no blocks at all as "".
func (r *Request) StoreContent(
	n driver.Node, path string, t *chain.Turn,
	include func(*chain.Block) bool, shapeOf func(*chain.Block) *Shape, asString bool,
) {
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

// Unpack returns a node for the JSON object inside the string v, or zero if v holds no object.
// Sessions store whole items of the OpenAI formats that way, in place of a signature.
func (r *Request) Unpack(v chain.Value) driver.Node {
	if inner := r.Packed(v); inner != nil {
		return r.New(inner)
	}
	return 0
}
