package resample

const (
	// weightBits is the precision of a weight, which must fit 16 bits.
	weightBits = 14
	// lanes is how many samples the vector code takes at once. Tables are padded to that.
	lanes = 16
	// radius is how far the kernel reaches, in samples of the source or the result, whichever has fewer.
	radius = 3
)

// A filter says how to compute each of the result's length samples: as a weighted sum of taps samples
// of the source, from its start on. Each sample's weights are padded to stride.
type filter struct {
	starts               []int32
	weights              []int16
	length, taps, stride int
}

func (f *filter) weightsOf(i int) []int16 { return f.weights[i*f.stride:][:f.taps] }

func padded(n int) int { return (n + lanes - 1) / lanes * lanes }

func newFilter(a Axis) filter {
	// Positions are scaled so that the centre of every sample is a whole number.
	from, to := int64(a.From), int64(a.To)
	unit := 2 * max(from, to)
	f := filter{length: a.Result, taps: min(int(radius*unit/to)+1, a.Source), starts: make([]int32, padded(a.Result))}
	f.stride = padded(f.taps)
	f.weights = make([]int16, len(f.starts)*f.stride)
	sums := make([]int64, f.taps)
	for i := range a.Result {
		centre := min((2*int64(i)+1)*from, (2*int64(a.Source)-1)*to+unit/2)
		start := min(max((centre-radius*unit+to)/(2*to), 0), int64(a.Source-f.taps))
		var total int64
		for j := range sums {
			total += spline36((2*(start+int64(j))+1)*to-centre, unit)
			sums[j] = total
		}
		// Rounding the running sum, and not each weight, keeps a flat area flat.
		var given int64
		for j, sum := range sums {
			reached := (sum<<weightBits + total/2) / total
			f.weights[i*f.stride+j], given = int16(reached-given), reached
		}
		f.starts[i] = int32(start)
	}
	return f
}

// spline36 evaluates the Spline36 kernel, times a constant, at distance/unit. The kernel is as
// sharp as Lanczos with three lobes, but it is a polynomial, so integers can compute it.
func spline36(distance, unit int64) int64 {
	const bits = 16
	x := max(distance, -distance) << bits / unit
	if x >= radius<<bits {
		return 0
	}
	pieces := [radius][4]int64{{247, -453, -3, 209}, {-114, 270, -156, 0}, {19, -45, 26, 0}}
	var y int64
	for _, c := range pieces[x>>bits] {
		y = y*(x&(1<<bits-1))>>bits + c<<bits
	}
	return y
}
