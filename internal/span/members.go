package span

import (
	"iter"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// AllMembers is like [Doc.Members], but includes members that a later member of the same name
// overrides. Providers ignore such members, but still receive them.
func (d *Doc) AllMembers(n driver.Node) iter.Seq2[[]byte, driver.Node] {
	return func(yield func([]byte, driver.Node) bool) {
		for c := d.children(n); c != 0; c = d.nodes[c].next {
			if v := &d.nodes[c]; v.flags&deleted == 0 && !yield(d.name(v), c) {
				return
			}
		}
	}
}

// Childless reports whether a container is empty, or is too malformed for its children to be
// indexed.
func (d *Doc) Childless(n driver.Node) bool { return d.children(n) == 0 }

// Holder returns the name of the member whose value is n, or whose array contains n. It is nil if
// there is no such member. It is also nil if the name is longer than any that an API uses, so that
// Holder takes constant time.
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

// Rename changes the name of a member without moving it. Nodes inside the member's value become
// invalid.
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
	d.nodes[v.parent].names |= foldedBit(name)
	d.fill(member, value)
	d.touch(v.parent)
}
