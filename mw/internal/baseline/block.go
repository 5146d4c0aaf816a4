package baseline

// A block has the four by four lowest frequencies, in rows, and one place for all the others.
type block [4*4 + 1]int64

// places has the place in a block of each coefficient in zigzag order.
var places = func() (places [64]uint8) {
	k := 0
	for diagonal := range 15 {
		for i := max(diagonal-7, 0); i <= min(diagonal, 7); i++ {
			row, column := diagonal-i, i
			if diagonal%2 == 1 {
				row, column = column, row
			}
			places[k] = 4 * 4
			if row < 4 && column < 4 {
				places[k] = uint8(4*row + column)
			}
			k++
		}
	}
	return places
}()

// transform writes side by side samples: the inverse cosine transform of that size, of
// the frequencies that it can hold.
func (b *block) transform(pix []byte, stride, side int) {
	switch side {
	case 1:
		pix[0] = sample(b[0], 3)
	case 2:
		top, topSlope, bottom, bottomSlope := b[0]+b[4], b[1]+b[5], b[0]-b[4], b[1]-b[5]
		pix[0], pix[1] = sample(top+topSlope, 3), sample(top-topSlope, 3)
		pix[stride], pix[stride+1] = sample(bottom+bottomSlope, 3), sample(bottom-bottomSlope, 3)
	default:
		for x := range 4 {
			b[x], b[4+x], b[8+x], b[12+x] = inverse4(b[x], b[4+x], b[8+x], b[12+x])
		}
		for y := range 4 {
			p, q, r, s := inverse4(b[4*y], b[4*y+1], b[4*y+2], b[4*y+3])
			row := pix[y*stride:][:4]
			row[0], row[1], row[2], row[3] = sample(p, 2*cosineBits), sample(q, 2*cosineBits), sample(r, 2*cosineBits), sample(s, 2*cosineBits)
		}
	}
}

const cosineBits = 12

func inverse4(f0, f1, f2, f3 int64) (p, q, r, s int64) {
	const cos1, cos2, cos3 = 1892, 1448, 784 // half the cosines of so many eighths of π
	outer, inner := (f0+f2)*cos2, (f0-f2)*cos2
	steep, shallow := f1*cos1+f3*cos3, f1*cos3-f3*cos1
	return outer + steep, inner + shallow, inner - shallow, outer - steep
}

// sample rounds off so many bits, and shifts from a signed value.
func sample(v int64, bits uint) byte {
	return byte(min(max((v+257<<(bits-1))>>bits, 0), 0xff))
}
