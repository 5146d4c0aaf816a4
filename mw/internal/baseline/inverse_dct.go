package baseline

// A block holds the four by four lowest frequencies, in rows. A reduced image has no use
// for the others, so they all overwrite the last element.
type block [4*4 + 1]int16

// zigzag has the row-major position of each coefficient, in the order in which a file stores them.
// places has its index in a block.
var zigzag, places = func() (zigzag, places [64]uint8) {
	k := 0
	for diagonal := range 15 {
		for i := max(diagonal-7, 0); i <= min(diagonal, 7); i++ {
			row, column := diagonal-i, i
			if diagonal%2 == 1 {
				row, column = column, row
			}
			zigzag[k], places[k] = uint8(8*row+column), 4*4
			if row < 4 && column < 4 {
				places[k] = uint8(4*row + column)
			}
			k++
		}
	}
	return zigzag, places
}()

// inverseDCT writes a square of samples whose side is 1, 2 or 4, from as many of the lowest frequencies.
func (b *block) inverseDCT(pix []byte, stride, side int) {
	at := func(i int) int64 { return int64(b[i]) }
	switch side {
	case 1:
		pix[0] = sample(at(0), 3)
	case 2:
		top, topSlope, bottom, bottomSlope := at(0)+at(4), at(1)+at(5), at(0)-at(4), at(1)-at(5)
		pix[0], pix[1] = sample(top+topSlope, 3), sample(top-topSlope, 3)
		pix[stride], pix[stride+1] = sample(bottom+bottomSlope, 3), sample(bottom-bottomSlope, 3)
	default:
		var rows [4][4]int64
		for x := range 4 {
			rows[0][x], rows[1][x], rows[2][x], rows[3][x] = inverse4(at(x), at(4+x), at(8+x), at(12+x))
		}
		const bits = 2 * cosineBits
		for y := range rows {
			p, q, r, s := inverse4(rows[y][0], rows[y][1], rows[y][2], rows[y][3])
			row := pix[y*stride:][:4]
			row[0], row[1], row[2], row[3] = sample(p, bits), sample(q, bits), sample(r, bits), sample(s, bits)
		}
	}
}

// cosineBits is the precision of the cosines.
const cosineBits = 12

// inverse4 is the inverse DCT of four frequencies in one direction.
func inverse4(f0, f1, f2, f3 int64) (p, q, r, s int64) {
	const cos1, cos2, cos3 = 1892, 1448, 784 // cos(nπ/8) / 2
	outer, inner := (f0+f2)*cos2, (f0-f2)*cos2
	steep, shallow := f1*cos1+f3*cos3, f1*cos3-f3*cos1
	return outer + steep, inner + shallow, inner - shallow, outer - steep
}

// sample rounds off the given number of fraction bits, adds 128, and clamps to a byte.
func sample(v int64, bits uint) byte {
	return byte(min(max((v+257<<(bits-1))>>bits, 0), 0xff))
}
