// Package resample scales a plane of 8-bit samples as its rows arrive. It computes in
// integers alone, so every processor gets the same bytes.
package resample

// A Plane is rows of samples.
type Plane struct {
	Pix                   []byte
	Stride, Width, Height int
}

// An Axis describes the source in one direction. It has Length samples, and From of
// them cover as much as To of the result do.
type Axis struct{ Length, From, To int }

// A Scaler fills a plane from the rows of a source, of which it holds only a few.
type Scaler struct {
	dst          Plane
	across, down filter
	// window has the latest rows, already narrowed. Each is there twice, so that any
	// run of them lies in one piece.
	window               []byte
	in, out              []byte // a row of each side, with room for whole vectors
	added, written, last int
}

// New returns a scaler into dst.
func New(dst Plane, across, down Axis) *Scaler {
	s := &Scaler{dst: dst, across: newFilter(across, dst.Width), down: newFilter(down, dst.Height), last: dst.Height}
	s.in, s.out = make([]byte, across.Length+lanes), make([]byte, len(s.across.starts))
	s.window = make([]byte, 2*s.down.taps*len(s.out))
	return s
}

// Band has a new scaler fill only one of so many bands of its plane, and returns the rows
// of the source that it then takes. No sample depends on how the plane is divided.
func (s *Scaler) Band(i, bands int) (first, end int) {
	s.written, s.last = s.dst.Height*i/bands, s.dst.Height*(i+1)/bands
	if s.written == s.last {
		return 0, 0
	}
	s.added = int(s.down.starts[s.written])
	return s.added, int(s.down.starts[s.last-1]) + s.down.taps
}

// Add takes the next row of the source. The plane is complete after the last.
func (s *Scaler) Add(row []byte) {
	width, taps := len(s.out), s.down.taps
	copy(s.in, row)
	narrowed := s.window[s.added%taps*width:][:width]
	narrow(narrowed, s.in, &s.across)
	copy(s.window[(s.added%taps+taps)*width:], narrowed)
	s.added++
	for ; s.written < s.last && int(s.down.starts[s.written])+taps == s.added; s.written++ {
		blend(s.out, s.window[s.added%taps*width:], s.down.weightsOf(s.written))
		copy(s.dst.Pix[s.written*s.dst.Stride:], s.out[:s.dst.Width])
	}
}
