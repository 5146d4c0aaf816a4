package budget

import "github.com/turnwash/turnwash/chain"

// Sizes are counted in bytes of text, so many of which make a token.
const (
	bytesPerToken = 4
	turnSize      = 4 * bytesPerToken
	imageSize     = 1600 * bytesPerToken
	// A file of pages or sound has far fewer tokens than its base64 has bytes.
	fileBytesPerByte = 8
)

// Estimate returns the tokens that [Tokens] counts for a turn: one for every four
// bytes of its JSON, signatures aside, and four more. An image is 1,600, and another
// medium one for every 32 bytes. No tokenizer is involved.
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
