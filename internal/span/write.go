package span

import "github.com/turnwash/turnwash/internal/driver"

// Append appends the current JSON of n to dst.
func (d *Doc) Append(dst []byte, n driver.Node) []byte {
	v := &d.nodes[n]
	raw := d.bytes(v.start, v.end)
	switch {
	case v.flags&(dirty|patched) == 0:
		return append(dst, raw...)
	case v.kind == '"':
		return append(dst, d.replacement(v)...)
	case v.flags&dirty == 0:
		dst, from := d.splice(dst, v.start, n)
		return append(dst, raw[from-v.start:]...)
	}
	dst = append(dst, raw[0])
	var prev *node
	var from, to uint32 // bytes that are still to be copied
	for c := v.first; c != 0; c = d.nodes[c].next {
		child := &d.nodes[c]
		if child.flags&deleted != 0 {
			continue
		}
		if !d.adjoins(prev, child) {
			if dst = append(dst, d.bytes(from, to)...); prev != nil {
				dst = append(append(dst, d.trail(prev)...), ',')
			}
			from = child.start - uint32(len(d.lead(child)))
		}
		if prev, to = child, child.end; child.flags&(dirty|patched) != 0 {
			dst, from = d.Append(append(dst, d.bytes(from, child.start)...), c), to
		}
	}
	return append(append(dst, d.bytes(from, to)...), raw[spaceBefore(raw, len(raw)-1):]...)
}

// splice appends the input from an offset to the end of the last patched string in the container n,
// and returns that end.
func (d *Doc) splice(dst []byte, from uint32, n driver.Node) ([]byte, uint32) {
	for c := d.nodes[n].first; c != 0; {
		v := &d.nodes[c]
		if v.flags&patched != 0 && v.kind == '"' {
			dst, from = append(append(dst, d.input[from:v.start]...), d.replacement(v)...), v.end
		} else if v.flags&patched != 0 {
			dst, from = d.splice(dst, from, c)
		}
		c = v.next
	}
	return dst, from
}

// adjoins reports whether only a comma lies between two values, or members, in the input.
func (d *Doc) adjoins(v, next *node) bool {
	from := next.start
	if next.name != 0 {
		from = next.name - 1
	}
	return v != nil && from == v.end+1 && int(next.end) < len(d.input)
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
