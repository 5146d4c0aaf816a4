package span

import (
	"iter"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
)

// AllMembers is [Doc.Members] with those that a later one of the same name shadows. They
// count for nothing, but are sent all the same.
func (d *Doc) AllMembers(n driver.Node) iter.Seq2[[]byte, driver.Node] {
	return func(yield func([]byte, driver.Node) bool) {
		for c := d.children(n); c != 0; c = d.nodes[c].next {
			if v := &d.nodes[c]; v.flags&deleted == 0 && !yield(d.name(v), c) {
				return
			}
		}
	}
}

// Childless reports whether a container is empty, or has a fault that keeps it opaque.
func (d *Doc) Childless(n driver.Node) bool { return d.children(n) == 0 }

// Holder returns the name of the member that n is, or is an element of. It is nil if there
// is none, or if it is longer than any of an API, so that asking costs constant time.
func (d *Doc) Holder(n driver.Node) []byte {
	const longest = 256
	if d.nodes[n].name == 0 {
		n = d.nodes[n].parent
	}
	if v := &d.nodes[n]; v.name != 0 && v.nameLen <= longest {
		return d.name(v)
	}
	return nil
}

// Rename gives a member another name in the same place. The nodes inside it are lost.
func (d *Doc) Rename(member driver.Node, name string) {
	value, v := d.Value(member), &d.nodes[member]
	if members := d.wide[v.parent]; members != nil {
		delete(members, string(d.name(v)))
		members[name] = member
	}
	d.added = append(d.added, ',')
	v.name = d.end() + 1
	d.added = append(d.added, chain.Quote(name)...)
	v.nameLen = d.end() - 1 - v.name
	d.added = append(d.added, ':')
	v.flags |= escapedName
	d.fill(member, value)
	d.touch(v.parent)
}
