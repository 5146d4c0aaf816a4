package budget

import "github.com/turnwash/turnwash/chain"

// Sizes are counted in bytes of text, and converted to tokens with bytesPerToken.
const (
	bytesPerToken = 4
	turnSize      = 4 * bytesPerToken
	imageSize     = 1600 * bytesPerToken
	// A PDF or a recording has far fewer tokens than text of the same size, so this many bytes of its
	// base64 count as one byte of text.
	fileBytesPerByte = 8
)

// Estimate returns the tokens that [Tokens] counts for a turn: one for every four bytes of its JSON,
// not counting signatures, plus four for the turn. An image counts 1,600, and any other attachment one
// for every 32 bytes. No tokenizer is used.
func Estimate(t *chain.Turn) int { return sizeOf(t) / bytesPerToken }

// EstimateSettings returns the tokens for what stands outside the history of a
// request, such as its tools.
func EstimateSettings(tr *chain.Transcript) int {
	outside, _ := tr.Overhead()
	return outside / bytesPerToken
}

func sizeOf(t *chain.Turn) int {
	size := turnSize
	if t.Role() == chain.OtherRole && t.First() == nil {
		size += len(t.Member(""))
	}
	for b := range t.Blocks() {
		size += blockSize(b)
	}
	return size
}

func blockSize(b *chain.Block) int {
	switch {
	case b.Inner() != nil:
		return sizeOf(b.Inner())
	case b.Kind() == chain.Image:
		return imageSize
	case b.IsMedium() && textOf(b) == "":
		return b.Size() / fileBytesPerByte
	}
	return b.Size() - len(b.Signature())
}
