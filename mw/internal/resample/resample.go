// Package resample scales a plane of 8-bit samples as its rows arrive. It computes in
// integers alone, so every processor gets the same bytes.
package resample

import "bytes"

// An Axis describes the scaling in one direction. It makes Result samples of Source samples, at a scale of To/From.
type Axis struct{ Source, Result, From, To int }

// A Scaler fills a plane from the rows of a source, and holds only a few of those rows.
// It first narrows each row to the plane's width, and then blends neighbouring rows.
type Scaler struct {
	dst          []byte
	across, down filter
	// window is a ring of the latest narrowed rows. It is stored twice over, so that the
	// rows to blend are always next to each other.
	window         []byte
	in, out        []byte // the latest row of the source and of the plane, padded for vector code
	narrowed       []byte // the latest row of window
	added, written int    // the rows of the source and of the plane so far
}

// New returns a scaler into the plane dst, whose rows follow each other without a gap.
func New(dst []byte, across, down Axis) *Scaler {
	like := Scaler{across: newFilter(across), down: newFilter(down), in: make([]byte, across.Source+lanes)}
	return like.Into(dst)
}

// Into returns a new scaler that does the same as s for another plane of the same size.
// It shares the filters, which take time to compute.
func (s *Scaler) Into(dst []byte) *Scaler {
	width := len(s.across.starts)
	return &Scaler{
		dst: dst, across: s.across, down: s.down,
		window: make([]byte, 2*s.down.taps*width), in: make([]byte, len(s.in)), out: make([]byte, width),
	}
}

// Written returns how many rows of the plane are complete.
func (s *Scaler) Written() int { return s.written }

// Add takes the next row of the source. The plane is complete after the last.
func (s *Scaler) Add(row []byte) {
	width, taps := len(s.out), s.down.taps
	narrowed := s.window[s.added%taps*width:][:width]
	if s.added > 0 && bytes.HasPrefix(s.in, row) { // screenshots often repeat a row
		copy(narrowed, s.narrowed)
	} else {
		copy(s.in, row)
		narrow(narrowed, s.in, &s.across)
	}
	copy(s.window[(s.added%taps+taps)*width:], narrowed)
	s.narrowed = narrowed
	s.added++
	for ; s.written < s.down.length && int(s.down.starts[s.written])+taps == s.added; s.written++ {
		blend(s.out, s.window[s.added%taps*width:], s.down.weightsOf(s.written))
		copy(s.dst[s.written*s.across.length:], s.out[:s.across.length])
	}
}
