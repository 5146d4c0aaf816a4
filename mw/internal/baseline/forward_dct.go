package baseline

// The forward DCT is that of Arai, Agui and Nakajima, in integers so that every processor agrees.
// It leaves each frequency multiplied by a known factor, which quantizing divides out.

const (
	sampleBits     = 4  // the fraction bits that samples get, to keep rounding errors small
	factorBits     = 14 // the precision of the constants
	reciprocalBits = 30
)

// frequencyFactors are 1 for frequency 0, and √2·cos(nπ/16) for frequency n.
var frequencyFactors = [8]int64{16384, 22725, 21407, 19266, 16384, 12873, 8867, 4520}

// reciprocalsOf returns the multipliers that quantize the results of forwardDCT, in zigzag order.
func reciprocalsOf(steps []byte) (reciprocals [64]int64) {
	for k, position := range zigzag {
		factor := frequencyFactors[position/8] * frequencyFactors[position%8]
		reciprocals[k] = 1 << (reciprocalBits + 2*factorBits) / (factor * int64(steps[k]) * 8 << sampleBits)
	}
	return reciprocals
}

// forwardDCT transforms eight rows of samples, each in a little-endian word, into frequencies in row-major order.
func forwardDCT(frequencies *[64]int64, samples *[8]uint64) {
	for y, row := range samples {
		at := func(x int) int64 { return int64(byte(row>>(8*x))) << sampleBits }
		*(*[8]int64)(frequencies[8*y:]) = [8]int64{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)}
	}
	var transposed [64]int64
	transformRows(&transposed, frequencies)
	transformRows(frequencies, &transposed)
	frequencies[0] -= 64 * 128 << sampleBits // JPEG centres samples on zero
}

// transformRows transforms each row of src into a column of dst.
func transformRows(dst, src *[64]int64) {
	// cos(π/4), cos(3π/8), and cos(π/8) less and plus cos(3π/8).
	const cos4, cos6, cos2Less6, cos2Plus6 = 11585, 6270, 8867, 21407
	for y := range 8 {
		in := (*[8]int64)(src[8*y:])
		sum0, sum1, sum2, sum3 := in[0]+in[7], in[1]+in[6], in[2]+in[5], in[3]+in[4]
		outer, inner := sum0+sum3, sum1+sum2
		dst[y], dst[4*8+y] = outer+inner, outer-inner
		slope := sum0 - sum3
		rotated := (slope + sum1 - sum2) * cos4 >> factorBits
		dst[2*8+y], dst[6*8+y] = slope+rotated, slope-rotated

		diff0, diff1, diff2, diff3 := in[0]-in[7], in[1]-in[6], in[2]-in[5], in[3]-in[4]
		low, middle, high := diff3+diff2, (diff2+diff1)*cos4>>factorBits, diff1+diff0
		shared := (low - high) * cos6
		low, high = (low*cos2Less6+shared)>>factorBits, (high*cos2Plus6+shared)>>factorBits
		dst[1*8+y], dst[7*8+y] = diff0+middle+high, diff0+middle-high
		dst[5*8+y], dst[3*8+y] = diff0-middle+low, diff0-middle-low
	}
}
