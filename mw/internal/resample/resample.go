// Package resample scales a plane of 8-bit samples as its rows arrive. It computes in
// integers alone, so every processor gets the same bytes.
package resample

import "bytes"

// A Plane is rows of samples.
type Plane struct {
	Pix                   []byte
	Stride, Width, Height int
}

// An Axis describes the source in one direction. The source has Length samples, and the scale is To/From.
type Axis struct{ Length, From, To int }

// A Scaler fills a plane from the rows of a source, and holds only a few of those rows.
// It first narrows each row to the plane's width, and then blends neighbouring rows.
type Scaler struct {
	dst          Plane
	across, down filter
	// window is a ring of the latest narrowed rows. It is stored twice over, so that the
	// rows to blend are always next to each other.
	window         []byte
	in, out        []byte // the latest row of the source and of the plane, padded for vector code
	narrowed       []byte // the latest row of window
	added, written int    // the rows of the source and of the plane so far
}

// New returns a scaler into dst.
func New(dst Plane, across, down Axis) *Scaler {
	like := Scaler{across: newFilter(across, dst.Width), down: newFilter(down, dst.Height)}
	like.in = make([]byte, across.Length+lanes)
	return like.Into(dst)
}

// Into returns a new scaler that does the same as s for another plane of the same size.
// It shares the filters, which take time to compute.
func (s *Scaler) Into(dst Plane) *Scaler {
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
	for ; s.written < s.dst.Height && int(s.down.starts[s.written])+taps == s.added; s.written++ {
		blend(s.out, s.window[s.added%taps*width:], s.down.weightsOf(s.written))
		copy(s.dst.Pix[s.written*s.dst.Stride:], s.out[:s.dst.Width])
	}
}
