package span

import "github.com/turnwash/turnwash/internal/driver"

// markRepeats marks as shadowed each member of an object that a later member of the same name
// overrides. It clears mayRepeat, except on a wide object: there the flag stays to make Get use the
// object's index.
func (d *Doc) markRepeats(object driver.Node) {
	// A nameSet has 64 bits, so a wider object always seems to repeat a name. Such an object is
	// indexed, since comparing every pair of its members would be slow.
	const few = 64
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

// index builds the map of a wide object's members, so that a lookup takes constant time.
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
