package baseline

const longestCode, quickBits = 16, 10

// A huffman is a table of canonical Huffman codes.
type huffman struct {
	// quick maps the next quickBits of input to the code that they start with. For a longer code it is zero.
	quick [1 << quickBits]code
	// The codes of length n are below limit[n]. Adding offset[n] to one gives the index of its symbol.
	limit, offset [longestCode + 1]int
	symbols       []byte
}

// A code stands for a symbol, whose high four bits count zero coefficients and whose low four
// give the size of the value that follows the code. total is the bits of code and value together.
type code struct{ total, symbol uint8 }

// The two symbols of AC coefficients that have no value.
const endOfBlock, sixteenZeros = 0x00, 0xf0

func newCode(length int, symbol byte) code { return code{uint8(length) + symbol&0xf, symbol} }

// readHuffman reads the number of codes of each length, and then their symbols. It returns nil if they are invalid.
func readHuffman(data []byte) (h *huffman, rest []byte) {
	h = &huffman{symbols: data[longestCode:]}
	next, used := 0, 0
	for length := 1; length <= longestCode; length++ {
		count := int(data[length-1])
		next *= 2
		if next+count > 1<<length || used+count > len(h.symbols) {
			return nil, nil
		}
		h.limit[length], h.offset[length] = next+count, used-next
		if spare := quickBits - length; spare >= 0 {
			for i := range count << spare {
				h.quick[next<<spare+i] = newCode(length, h.symbols[used+i>>spare])
			}
		}
		next, used = next+count, used+count
	}
	return h, h.symbols[used:]
}

// decode returns the code at the top of bits. If there is none, its symbol has an impossible size.
func (h *huffman) decode(bits uint64) code {
	if c := h.quick[bits>>(64-quickBits)]; c.total != 0 {
		return c
	}
	for length := quickBits + 1; length <= longestCode; length++ {
		if prefix := int(bits >> (64 - length)); prefix < h.limit[length] {
			return newCode(length, h.symbols[prefix+h.offset[length]])
		}
	}
	return code{symbol: 0xff}
}

// A codeword is the bits that the encoder writes for a symbol.
type codeword struct{ bits, length uint16 }

// codewords returns the codeword of each symbol.
func (h *huffman) codewords() (words [256]codeword) {
	for length := 1; length <= longestCode; length++ {
		for bits := 2 * h.limit[length-1]; bits < h.limit[length]; bits++ {
			words[h.symbols[bits+h.offset[length]]] = codeword{uint16(bits), uint16(length)}
		}
	}
	return words
}
