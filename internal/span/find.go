package span

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// Get returns the member of object n with this name, or zero. If the name is repeated, Get returns
// the last member, because that is the one that providers read.
func (d *Doc) Get(n driver.Node, name string) driver.Node {
	object := &d.nodes[n]
	switch {
	case object.kind != '{':
		return 0
	case object.flags&(expanded|mayRepeat) != expanded:
		return d.getUnusual(n, name)
	case object.names&foldedBit(name) == 0:
		return 0
	}
	// This is seek for a short, plain name in the input. Comparing it without a call is much faster.
	for c := object.first; c != 0; c = d.nodes[c].next {
		v := &d.nodes[c]
		if int(v.nameLen) != len(name) && v.flags&escapedName == 0 {
			continue
		}
		end := int(v.name) + len(name)
		if v.flags&(escapedName|deleted|shadowed) != 0 || end > len(d.input) || len(name) > 16 {
			return d.seek(c, name)
		}
		switch own, n, le := d.input[v.name:end], len(name), binary.LittleEndian; { // two overlapping words cover a name
		case n > 8:
			if le.Uint64(own) == le.Uint64([]byte(name)) && le.Uint64(own[n-8:]) == le.Uint64([]byte(name[n-8:])) {
				return c
			}
		case n >= 4:
			if le.Uint32(own) == le.Uint32([]byte(name)) && le.Uint32(own[n-4:]) == le.Uint32([]byte(name[n-4:])) {
				return c
			}
		case n == 0 || own[0] == name[0] && own[n/2] == name[n/2] && own[n-1] == name[n-1]:
			return c
		}
	}
	return 0
}

// getUnusual is Get for an object that is not indexed yet, or may repeat a name.
func (d *Doc) getUnusual(n driver.Node, name string) driver.Node {
	if !d.Wide(n) {
		return d.seek(d.children(n), name)
	}
	if member := d.wide[n][name]; d.nodes[member].flags&deleted == 0 {
		return member
	}
	return 0
}

// Wide reports whether an object has more than 64 members, which no message or block of an API has.
func (d *Doc) Wide(object driver.Node) bool {
	if d.nodes[object].kind == '{' {
		d.children(object)
	}
	return d.wide[object] != nil
}

// seek returns the first member with this name among c and its later siblings, or zero.
func (d *Doc) seek(c driver.Node, name string) driver.Node {
	for ; c != 0; c = d.nodes[c].next {
		v := &d.nodes[c]
		if (int(v.nameLen) == len(name) || v.flags&escapedName != 0) && v.flags&(deleted|shadowed) == 0 &&
			string(d.name(v)) == name {
			break
		}
	}
	return c
}

// Word returns the text of a short string member, such as a type or a role. It does not copy the
// text unless there are escapes to decode.
func (d *Doc) Word(n driver.Node, name string) []byte { return d.Value(d.Get(n, name)).Bytes() }

// Member returns the JSON at a path below n, or nil.
func (d *Doc) Member(n driver.Node, path string) chain.Value { return d.Value(d.Find(n, path)) }

// Either returns the first of the named members that is neither null nor "". If there is no such
// member, it returns the first that is present.
func (d *Doc) Either(n driver.Node, names ...string) driver.Node {
	var found driver.Node
	for _, name := range names {
		switch candidate := d.Get(n, name); {
		case candidate == 0:
		case d.filled(candidate):
			return candidate
		case found == 0:
			found = candidate
		}
	}
	return found
}

// filled reports whether n is present, and neither null nor "".
func (d *Doc) filled(n driver.Node) bool {
	v := &d.nodes[n]
	return n != 0 && v.kind != 'n' && (v.kind != '"' || v.end-v.start > 2)
}

// Find implements [driver.Document].
func (d *Doc) Find(n driver.Node, path string) driver.Node {
	for path != "" && n != 0 {
		name, rest, isSpelling := cutName(path)
		found := d.Get(n, name)
		for isSpelling && !d.filled(found) {
			name, rest, isSpelling = cutName(rest)
			if next := d.Get(n, name); found == 0 || d.filled(next) {
				found = next
			}
		}
		if isSpelling { // skip the spellings that are left
			_, rest, _ = strings.Cut(rest, ".")
		}
		n, path = found, rest
	}
	return n
}

// cutName returns the first name of a path, the rest, and whether that starts with another spelling of the name.
// Names are so short that this loop is faster than a call of strings.Cut.
func cutName(path string) (name, rest string, isSpelling bool) {
	for i := range len(path) {
		if c := path[i]; c == '.' || c == '|' {
			return path[:i], path[i+1:], c == '|'
		}
	}
	return path, "", false
}

// A Path is a path that is already split into steps, each with its alternative spellings. Decoding
// follows the same few paths for every block, so it splits them once.
type Path [][]string

// Compile splits a path into its steps and their spellings.
func Compile(path string) Path {
	var steps Path
	for step := range strings.SplitSeq(path, ".") {
		steps = append(steps, strings.Split(step, "|"))
	}
	return steps
}

// Follow is Find for a compiled path.
func (d *Doc) Follow(n driver.Node, path Path) driver.Node {
	for _, names := range path {
		if len(names) == 1 {
			n = d.Get(n, names[0])
		} else {
			n = d.Either(n, names...)
		}
		if n == 0 {
			break
		}
	}
	return n
}

// Next implements [driver.Document].
func (d *Doc) Next(array, prev driver.Node) driver.Node {
	c := d.nodes[prev].next
	if prev == 0 {
		if d.nodes[array].kind != '[' {
			return 0
		}
		c = d.children(array)
	}
	for d.nodes[c].flags&deleted != 0 {
		c = d.nodes[c].next
	}
	return c
}

// Items iterates over the elements of an array. A lone object counts as a list
// of one, as it does in ProtoJSON and in sessions.
func (d *Doc) Items(n driver.Node) iter.Seq[driver.Node] {
	return func(yield func(driver.Node) bool) {
		lone, c := d.nodes[n].kind == '{', n
		if !lone {
			c = d.Next(n, 0)
		}
		for c != 0 && yield(c) && !lone {
			c = d.Next(n, c)
		}
	}
}

// Members iterates over the names and nodes of an object. Any other value has none.
func (d *Doc) Members(n driver.Node) iter.Seq2[[]byte, driver.Node] {
	return func(yield func([]byte, driver.Node) bool) {
		if d.nodes[n].kind != '{' {
			return
		}
		for c := d.children(n); c != 0; c = d.nodes[c].next {
			if v := &d.nodes[c]; v.flags&(deleted|shadowed) == 0 && !yield(d.name(v), c) {
				return
			}
		}
	}
}

// name returns the name of a member, with any escapes decoded.
func (d *Doc) name(v *node) []byte {
	if v.flags&escapedName != 0 {
		return chain.Value(d.bytes(v.name-1, v.name+v.nameLen+1)).Bytes()
	}
	return d.bytes(v.name, v.name+v.nameLen)
}

// children returns the first child of a container. It first scans the container if the scanner
// skipped it.
func (d *Doc) children(n driver.Node) driver.Node {
	if d.nodes[n].flags&expanded == 0 {
		d.expand(n)
	}
	if d.nodes[n].flags&mayRepeat != 0 && d.wide[n] == nil {
		d.markRepeats(n)
	}
	return d.nodes[n].first
}
