package anthropic

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

// LoopThinking turns thinking off, by deleting the member at path, if a request ends in results and
// its tool loop did not start with a thinking block. Older models refuse such a request, and signed
// thinking cannot be made up. The empty path means "thinking".
func LoopThinking(path string) chain.Middleware {
	const reason = "the open tool loop has lost its thinking; turn thinking off for this request"
	return whole.Request(func(turns []*chain.Turn) []*chain.Turn {
		var opening *chain.Block // the first block of the tool loop
		inResults := false       // the latest wire message opens with a result
		for _, t := range turns {
			switch role := t.Role(); {
			case role == chain.Result:
				inResults = true
			case role == chain.Assistant:
				opening, inResults = cmp.Or(opening, t.First()), false
			case role == chain.User && !inResults: // the server joins text after results to them
				opening = nil
			}
		}
		if inResults && opening != nil && opening.Kind() != chain.Thinking {
			turns[0].Transcript().DeleteMember(cmp.Or(path, "thinking"), reason)
		}
		return turns
	})
}
