// Package span reads JSON into byte spans, edits it in place, and writes it back
// with everything unedited copied verbatim.
//
// It has three ways to read JSON, each with its own job:
//
//   - The vector scanner (vector.go) is amd64 assembly that indexes a whole document
//     of ordinary JSON.
//   - The portable scanner (scan.go) builds the same index in Go. It runs on other
//     processors, on input that the vector scanner declines, and on values that edits add.
//   - The strict reader (skip.go) builds no index. It finds the exact byte at which
//     JSON goes wrong, for error messages and for salvaging damaged sessions.
package span

import (
	"math"
	"runtime"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// A node is one JSON value. An offset below len(Doc.input) points into the input, and a higher
// offset points into Doc.added. Nodes hold no pointers, so the garbage collector need not scan
// them. The assembly relies on a node being 32 bytes.
type node struct {
	name, nameLen       uint32 // a member's name, without its quotes; 0 for an element of an array
	start, end          uint32
	parent, first, next driver.Node
	kind                byte // the value's first byte
	flags               flags
	names               uint16 // an object's nameSet, folded, so that looking for a member that is absent reads no name
}

type flags uint8

const (
	expanded    flags = 1 << iota // the container's children have nodes
	dirty                         // a descendant was edited, so start and end are out of date
	patched                       // a string that Doc.patch has replaced, or a container above one
	deleted                       // the value is left out when its parent is written
	escapedName                   // the member's name must be decoded before it is compared
	mayRepeat                     // two members of the object may have the same name; see markRepeats
	shadowed                      // a later member has the same name, and overrides this member
	hasShadowed                   // the object has a shadowed member
)

// A Doc is a [driver.Document]. Call Reset before use.
type Doc struct {
	input    []byte
	added    []byte // the JSON that edits have written
	scratch  []byte // see Pack
	nodes    []node
	replaced int         // how many bytes of the input edits have replaced
	ahead    driver.Node // see ReadAhead
	full     bool        // see Full
	private  bool        // input is a copy that Overwrite made
	// wide indexes by name the members of each object that is too large for a linear search.
	wide map[driver.Node]map[string]driver.Node
}

// Reset empties d, keeping its memory, and makes input the bytes to parse.
func (d *Doc) Reset(input []byte) {
	d.input, d.added, d.private, d.replaced = input, d.added[:0], false, 0
	d.nodes, d.wide, d.full, d.ahead = append(d.nodes[:0], node{}), nil, false, 0
}

// Full reports whether a scan stopped because the document has more than [limits.Values] values.
// The value being scanned then appears malformed or empty.
func (d *Doc) Full() bool { return d.full }

// Size returns roughly how many bytes d keeps across a Reset.
func (d *Doc) Size() int { return cap(d.added) + cap(d.scratch) + 32*cap(d.nodes) }

// Input returns the bytes being parsed, including any changes by Overwrite.
func (d *Doc) Input() []byte { return d.input }

// buffer returns the buffer that an offset points into, input or added, and the offset of that
// buffer's first byte.
func (d *Doc) buffer(offset uint32) (buf []byte, base uint32) {
	if size := uint32(len(d.input)); offset >= size {
		return d.added, size
	}
	return d.input, 0
}

func (d *Doc) bytes(start, end uint32) []byte {
	buf, base := d.buffer(start)
	return buf[start-base : end-base : end-base]
}

// end returns the offset that the next added byte will have.
func (d *Doc) end() uint32 {
	size := len(d.input) + len(d.added)
	if size > math.MaxInt32 {
		panic("span: the edited document is larger than 2 GiB")
	}
	return uint32(size)
}

// Value returns the node's current JSON. It is nil for the zero node.
func (d *Doc) Value(n driver.Node) chain.Value { return d.JSON(n) }

// JSON implements [driver.Document].
func (d *Doc) JSON(n driver.Node) []byte {
	v := &d.nodes[n]
	switch {
	case v.flags&(dirty|patched|deleted) == 0 && n != 0:
		if int(v.start) < len(d.input) {
			return d.input[v.start:v.end:v.end]
		}
		return d.bytes(v.start, v.end)
	case v.flags&deleted != 0 || n == 0:
		return nil
	case v.kind == '"':
		return d.replacement(v)
	}
	return d.Append(nil, n)
}

// Kind returns the first byte of a node's value, or 0 for the zero node.
func (d *Doc) Kind(n driver.Node) byte { return d.nodes[n].kind }

// Span returns the position of n in the input. It is valid only if no edit has replaced n.
func (d *Doc) Span(n driver.Node) (start, end int) {
	return int(d.nodes[n].start), int(d.nodes[n].end)
}

// Overwrite implements [driver.Document].
func (d *Doc) Overwrite(offset int, with []byte) {
	if !d.private {
		d.input, d.private = slices.Clone(d.input), true
	}
	copy(d.input[offset:], with)
}

// Overwritten reports whether Overwrite was called.
func (d *Doc) Overwritten() bool { return d.private }

// Added returns how many bytes edits have written.
func (d *Doc) Added() int { return len(d.added) }

// EstimatedSize returns roughly how long the edited document is.
func (d *Doc) EstimatedSize() int { return max(len(d.input)-d.replaced, 0) + len(d.added) }

// Original reports whether n still is a value of the input.
func (d *Doc) Original(n driver.Node) bool {
	v := &d.nodes[n]
	return n != 0 && int(v.start) < len(d.input) && (v.kind != '"' || v.flags&patched == 0)
}

// ReadAhead is for a caller that visits the values in order, and is now at n. An input that outgrows the processor's
// caches would make it wait for memory at every member. ReadAhead touches the next names in one tight loop, in which
// those waits overlap.
func (d *Doc) ReadAhead(n driver.Node) {
	const cacheSize, batch = 4 << 20, 512
	if len(d.input) < cacheSize || uint(n-d.ahead) < batch {
		return
	}
	var touched byte
	for _, v := range d.nodes[n:min(int(n)+batch, len(d.nodes))] {
		touched += d.input[min(int(v.name), len(d.input)-1)]
	}
	d.ahead = n
	runtime.KeepAlive(touched)
}
