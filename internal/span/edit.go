package span

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// New implements [driver.Document].
func (d *Doc) New(v []byte) driver.Node {
	d.added = append(append(d.added, ','), v...) // a comma stops lead from taking the previous value's trailing space
	d.nodes = append(d.nodes, node{})
	added := &d.nodes[len(d.nodes)-1]
	if added.start, added.end = d.end()-uint32(len(v)), d.end(); len(v) > 0 {
		added.kind = v[0]
	}
	return driver.Node(len(d.nodes) - 1)
}

// Fill is New for JSON in pieces. Each piece but the first starts with the index of the value that comes before it.
func (d *Doc) Fill(pieces [][]byte, values []chain.Value) driver.Node {
	n := d.New(pieces[0])
	for _, piece := range pieces[1:] {
		d.added = append(append(d.added, values[piece[0]]...), piece[1:]...)
	}
	d.nodes[n].end = d.end()
	return n
}

// enclosure is the kind of a node from Enclose. Its own bytes have the array empty.
const enclosure = '+'

// Enclose is New for a compact object that has members, with one more: an array of these nodes, which must be in no
// other. The result can only be written.
func (d *Doc) Enclose(object, name string, elements []driver.Node) driver.Node {
	n := d.Literal(object[:len(object)-1])
	d.added = append(append(append(d.added, `,"`...), name...), `":[]}`...)
	v := &d.nodes[n]
	v.end, v.kind, v.flags = d.end(), enclosure, dirty
	for link := &v.first; len(elements) > 0; elements = elements[1:] {
		*link, link = elements[0], &d.nodes[elements[0]].next
	}
	return n
}

// Literal is New for JSON in a string.
func (d *Doc) Literal(json string) driver.Node { return d.New([]byte(json)) }

// fill adds v to the document as the value of n.
func (d *Doc) fill(n driver.Node, v chain.Value) {
	target := &d.nodes[n]
	target.start = d.end()
	d.added = append(d.added, v...)
	target.end, target.first = d.end(), 0
	if target.flags&mayRepeat != 0 {
		delete(d.wide, n)
	}
	target.flags &^= expanded | dirty | patched | mayRepeat
	if len(v) > 0 {
		target.kind = v[0]
	}
}

// Set implements [driver.Document].
func (d *Doc) Set(n driver.Node, path string, v []byte) bool {
	if n == 0 {
		return false
	}
	if path == "" {
		return d.assign(n, v)
	}
	if d.nodes[n].kind != '{' {
		return false
	}
	if dot := strings.IndexByte(path, '.'); dot >= 0 {
		child := d.Find(n, path[:dot])
		if v != nil && !d.filled(child) {
			d.Set(n, path[:dot], chain.Value("{}"))
			child = d.Find(n, path[:dot])
		}
		return d.Set(child, path[dot+1:], v)
	}
	var present, changed bool
	for rest, more := path, true; more; {
		var name string
		name, rest, more = cutName(rest)
		c := d.Get(n, name)
		if c == 0 || present && v != nil && !d.filled(c) {
			continue // an unset second spelling stays unset
		}
		present, changed = true, d.Replace(c, v) || changed
	}
	if present || v == nil {
		return changed
	}
	name, _, _ := cutName(path)
	d.addMember(n, name, v)
	return true
}

// deleteShadowed deletes the earlier members with this name, after the last one was edited.
// Otherwise an old value would still be sent, and would take effect if the last one was deleted.
func (d *Doc) deleteShadowed(object driver.Node, name string) {
	for c := d.nodes[object].first; c != 0; c = d.nodes[c].next {
		if v := &d.nodes[c]; v.flags&shadowed != 0 && string(d.name(v)) == name {
			v.flags |= deleted
		}
	}
}

// assign replaces or deletes n. A replaced value keeps its name and spacing.
func (d *Doc) assign(n driver.Node, v chain.Value) bool {
	target := &d.nodes[n]
	switch {
	case target.flags&deleted != 0, v != nil && target.flags&dirty == 0 && bytes.Equal(d.Value(n), v):
		return false
	case v == nil:
		target.flags |= deleted
	case target.kind == '"' && d.filled(n) && d.Original(n) && isShortString(v):
		d.patch(n, v)
		return true
	default:
		if d.Original(n) {
			d.replaced += int(target.end - target.start)
		}
		lead, trail := d.bytes(d.lead(target), target.start), d.bytes(target.end, d.trail(target.end))
		d.added = append(append(d.added, ','), lead...)
		if target.name != 0 {
			target.name = d.end() - (target.start - target.name)
		}
		d.fill(n, v)
		d.added = append(d.added, trail...)
	}
	d.touch(target.parent)
	return true
}

func isShortString(v []byte) bool {
	return len(v) > len(`""`) && len(v) <= math.MaxUint16 && v[0] == '"'
}

// patch replaces one string of the input by another. That is by far the commonest edit, and leaves the containers
// around it as they are, so that they need not be written piece by piece. A string has neither children nor names, so
// those fields hold the index and the length of the replacement in d.added.
func (d *Doc) patch(n driver.Node, v chain.Value) {
	old := &d.nodes[n]
	old.first, old.names = driver.Node(len(d.added)+1), uint16(len(v))
	d.added, d.replaced = append(append(d.added, ','), v...), d.replaced+int(old.end-old.start)
	d.mark(n, patched)
}

func (d *Doc) replacement(v *node) []byte { return slices.Clip(d.added[v.first:][:v.names]) }

// Replace implements [driver.Document].
func (d *Doc) Replace(n driver.Node, v []byte) bool {
	changed := d.assign(n, v)
	if parent := d.nodes[n].parent; changed && d.nodes[parent].flags&hasShadowed != 0 {
		d.deleteShadowed(parent, string(d.name(&d.nodes[n])))
	}
	return changed
}

// CopyMember adds to object a copy of a member of another object. Unlike Set, it works for names
// that contain '.' or '|'.
func (d *Doc) CopyMember(object, member driver.Node) {
	d.addMember(object, string(d.name(&d.nodes[member])), d.Value(member))
}

// addMember appends a new member to an object.
func (d *Doc) addMember(object driver.Node, name string, v chain.Value) {
	member := node{parent: object, name: d.end() + 2}
	d.added = append(d.added, ',')
	if jsonstring.PlainRun([]byte(name), 0) < len(name) {
		d.added, member.flags = append(d.added, chain.Quote(name)...), escapedName
	} else {
		d.added = append(append(append(d.added, '"'), name...), '"')
	}
	member.nameLen = d.end() - 1 - member.name
	d.added = append(d.added, ':')
	d.nodes = append(d.nodes, member)
	n := driver.Node(len(d.nodes) - 1)
	d.fill(n, v)

	if members := d.wide[object]; members != nil {
		members[name] = n
	}
	d.nodes[object].names |= foldedBit(name)
	link := &d.nodes[object].first
	for *link != 0 {
		link = &d.nodes[*link].next
	}
	*link = n
	d.touch(object)
}

// SetElements makes the member at path an array of these nodes. A node can be in only one array, so
// the caller must also call SetElements on any other array that it takes nodes from, unless that
// array is never written.
func (d *Doc) SetElements(n driver.Node, path string, elements []driver.Node) {
	array := d.Find(n, path)
	if len(elements) == 1 && elements[0] == array {
		return
	}
	for i, c := range elements {
		if d.nodes[c].name != 0 { // a member that Items treated as a list of one; an element must have no name
			elements[i] = d.New(d.Value(c))
		}
	}
	if d.nodes[array].kind != '[' {
		d.Set(n, path, chain.Value("[]"))
		if array = d.Find(n, path); array == 0 {
			return
		}
		d.nodes[array].flags |= expanded
	}
	d.children(array)
	same := true
	link := &d.nodes[array].first
	for _, c := range elements {
		if old := d.nodes[c].parent; old != array && d.nodes[old].flags&patched != 0 {
			d.touch(old) // its children are about to lose the order that a splice relies on
		}
		same = same && *link == c && d.nodes[c].parent == array
		*link, d.nodes[c].parent = c, array
		link = &d.nodes[c].next
	}
	if !same || *link != 0 {
		*link = 0
		d.touch(array)
	}
}

// touch marks n and its ancestors as dirty.
func (d *Doc) touch(n driver.Node) { d.mark(n, dirty) }

func (d *Doc) mark(n driver.Node, flag flags) {
	for ; n != 0 && d.nodes[n].flags&(dirty|flag) == 0; n = d.nodes[n].parent {
		d.nodes[n].flags |= flag
	}
}
