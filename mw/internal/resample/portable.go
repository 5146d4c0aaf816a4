package resample

const half = 1 << (weightBits - 1)

func sample(sum int32) byte { return byte(min(max((sum+half)>>weightBits, 0), 0xff)) }

// narrowPortable filters one row.
func narrowPortable(dst, src []byte, f *filter) {
	for x, start := range f.starts {
		weights := f.weightsOf(x)
		var sum int32
		for i, value := range src[start:][:len(weights)] {
			sum += int32(value) * int32(weights[i])
		}
		dst[x] = sample(sum)
	}
}

// blendPortable makes dst the weighted sum of rows of its own length.
func blendPortable(dst, rows []byte, weights []int16) {
	for x := 0; x < len(dst); x += 4 {
		var a, b, c, d int32
		for i, weight := range weights {
			four, w := rows[i*len(dst)+x:][:4], int32(weight)
			a, b, c, d = a+int32(four[0])*w, b+int32(four[1])*w, c+int32(four[2])*w, d+int32(four[3])*w
		}
		dst[x], dst[x+1], dst[x+2], dst[x+3] = sample(a), sample(b), sample(c), sample(d)
	}
}
