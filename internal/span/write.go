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
	opened, closing := 1, spaceBefore(raw, len(raw)-1)
	if v.kind == enclosure {
		opened, closing = len(raw)-len("]}"), len(raw)-len("]}")
	}
	dst = append(dst, raw[:opened]...)
	var from, to uint32 // bytes that are still to be copied
	for c := v.first; c != 0; c = d.nodes[c].next {
		child := &d.nodes[c]
		if child.flags&deleted != 0 {
			continue
		}
		if to == 0 {
			from = d.lead(child)
		} else if child.opening() != to+1 { // more than a comma lies between the two
			dst, from = append(append(dst, d.bytes(from, d.trail(to))...), ','), d.lead(child)
		}
		if to = child.end; child.flags&(dirty|patched) != 0 {
			dst, from = d.Append(append(dst, d.bytes(from, child.start)...), c), to
		}
	}
	if from < to {
		dst = append(dst, d.bytes(from, to)...)
	}
	return append(dst, raw[closing:]...)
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

// opening returns the offset of the first byte of a member's name, or else of the value.
func (v *node) opening() uint32 {
	if v.name != 0 {
		return v.name - 1
	}
	return v.start
}

// lead returns the offset after the comma or bracket before v.
func (d *Doc) lead(v *node) uint32 {
	buf, base := d.buffer(v.start)
	return base + uint32(spaceBefore(buf, int(v.opening()-base)))
}

// trail returns the offset after any spacing between the end of a value and a comma.
func (d *Doc) trail(end uint32) uint32 {
	buf, base := d.buffer(end - 1)
	if next := skipSpace(buf, int(end-base)); base > 0 || next < len(buf) && buf[next] == ',' {
		return base + uint32(next)
	}
	return end
}

// spaceBefore returns the index at which the white space before buf[i] starts.
func spaceBefore(buf []byte, i int) int {
	for i > 0 && isSpace(buf[i-1]) {
		i--
	}
	return i
}
