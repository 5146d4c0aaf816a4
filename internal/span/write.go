package span

import "github.com/turnwash/turnwash/internal/driver"

// Append appends the current JSON of n to dst.
func (d *Doc) Append(dst []byte, n driver.Node) []byte {
	v := &d.nodes[n]
	raw := d.bytes(v.start, v.end)
	if v.flags&dirty == 0 {
		return append(dst, raw...)
	}
	dst = append(dst, raw[0])
	for c, prev := v.first, (*node)(nil); c != 0; c = d.nodes[c].next {
		child := &d.nodes[c]
		if child.flags&deleted != 0 {
			continue
		}
		if prev != nil {
			dst = append(append(dst, d.trail(prev)...), ',')
		}
		if child.flags&dirty != 0 {
			dst, prev = d.Append(append(dst, d.lead(child)...), c), child
			continue
		}
		from := child.start - uint32(len(d.lead(child)))
		for d.adjoins(child, &d.nodes[child.next]) { // copy a run of untouched children at once
			c, child = child.next, &d.nodes[child.next]
		}
		dst, prev = append(dst, d.bytes(from, child.end)...), child
	}
	return append(dst, raw[spaceBefore(raw, len(raw)-1):]...)
}

// adjoins reports whether next is untouched, and only a comma lies between v and it in the input.
func (d *Doc) adjoins(v, next *node) bool {
	from := next.start
	if next.name != 0 {
		from = next.name - 1
	}
	return from == v.end+1 && next.flags&(dirty|deleted) == 0 && int(next.end) < len(d.input)
}

// lead returns the bytes between a value and the comma or bracket before it: white space and, for a
// member, its name and colon.
func (d *Doc) lead(v *node) []byte {
	buf, base := d.buffer(v.start)
	from := v.start
	if v.name != 0 {
		from = v.name - 1
	}
	return buf[spaceBefore(buf, int(from-base)) : v.start-base]
}

// trail returns the spacing between a value and a comma after it.
func (d *Doc) trail(v *node) []byte {
	buf, base := d.buffer(v.start)
	end := int(v.end - base)
	if next := skipSpace(buf, end); base > 0 || next < len(buf) && buf[next] == ',' {
		return buf[end:next]
	}
	return nil
}

// spaceBefore returns the index at which the white space before buf[i] starts.
func spaceBefore(buf []byte, i int) int {
	for i > 0 && isSpace(buf[i-1]) {
		i--
	}
	return i
}
