package span

import "github.com/turnwash/turnwash/chain/driver"

// settle marks the members of an object that a later one shadows.
func (d *Doc) settle(object driver.Node) {
	const few = 64 // more than that always look as if one repeats
	count := 0
	for c := d.nodes[object].first; c != 0 && count <= few; c = d.nodes[c].next {
		count++
	}
	if count > few {
		d.index(object)
		return
	}
	d.nodes[object].flags &^= mayRepeat
	for c := d.nodes[object].first; c != 0; c = d.nodes[c].next {
		if d.seek(d.nodes[c].next, string(d.name(&d.nodes[c]))) != 0 {
			d.shadow(c)
		}
	}
}

func (d *Doc) shadow(member driver.Node) {
	d.nodes[member].flags |= shadowed
	d.nodes[d.nodes[member].parent].flags |= hasShadowed
}

// index keeps the search for a member of a wide object from taking time by its width.
func (d *Doc) index(object driver.Node) {
	members := make(map[string]driver.Node)
	for c := d.nodes[object].first; c != 0; c = d.nodes[c].next {
		name := d.name(&d.nodes[c])
		if earlier := members[string(name)]; earlier != 0 {
			d.shadow(earlier)
		}
		members[string(name)] = c
	}
	if d.wide == nil {
		d.wide = make(map[driver.Node]map[string]driver.Node)
	}
	d.wide[object] = members
}
