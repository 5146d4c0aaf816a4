package baseline

const longestCode, quickBits = 16, 10

// A huffman is a table of canonical codes.
type huffman struct {
	// quick has what the next few bits start with. The length is zero for a longer code.
	quick [1 << quickBits]code
	// The codes of a length are below its limit, and add its offset to find their symbol.
	limit, offset [longestCode + 1]int
	symbols       []byte
}

type code struct{ length, symbol uint8 }

// readHuffman reads the count of each length and then the symbols. It returns nil if they are no code.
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
				h.quick[next<<spare+i] = code{uint8(length), h.symbols[used+i>>spare]}
			}
		}
		next, used = next+count, used+count
	}
	return h, h.symbols[used:]
}

// noCode has a size that no coefficient has.
var noCode = code{symbol: 0xff}

// decode returns the code at the top of bits.
func (h *huffman) decode(bits uint64) code {
	if c := h.quick[bits>>(64-quickBits)]; c.length != 0 {
		return c
	}
	for length := quickBits + 1; length <= longestCode; length++ {
		if prefix := int(bits >> (64 - length)); prefix < h.limit[length] {
			return code{uint8(length), h.symbols[prefix+h.offset[length]]}
		}
	}
	return noCode
}
