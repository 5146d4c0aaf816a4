package mw

import "github.com/turnwash/turnwash/chain"

// Blankness says which text blocks count as blank.
type Blankness uint8

// The degrees, from the one that removes most.
const (
	AnyBlank     Blankness = iota // empty or white space
	EmptyOrAlone                  // empty, or white space in a message that has nothing else
	OnlyEmpty                     // empty
)

// BlankText drops blank text blocks that carry no signature, but for white space
// between signed thinking, which counts as signed too. A user turn or
// result that this empties gets the omitted text; any other such turn goes.
//
//go:noinline
func BlankText(degree Blankness, omitted string) chain.Middleware {
	return chain.EachTurn(chain.AnyRole&^chain.OtherRole, func(t *chain.Turn) {
		blanks, others, signed := 0, 0, 0
		for b := range t.Blocks() {
			if isBlank(b) {
				blanks++
			} else {
				others++
			}
			if isSignedThinking(b) {
				signed++
			}
		}
		if blanks == 0 {
			return
		}
		sharesMessage := t.Facts().Attached || t.Facts().BeforeResult
		alone := others == 0 && t.Role() != chain.Result && !sharesMessage
		passed := 0
		for b := range t.Blocks() {
			if isSignedThinking(b) {
				passed++
			}
			spared := passed > 0 && passed < signed || t.Resumed()
			if isBlank(b) && (b.Text().Empty() || degree == AnyBlank && !spared || degree == EmptyOrAlone && alone) {
				b.Drop("the text block is blank; drop it")
			}
		}
		switch {
		case t.First() != nil, t.Role() != chain.User && t.HasUnknown():
		case t.Role() == chain.Result, t.Role() == chain.User && !sharesMessage:
			t.AppendText(omitted, "only blank text was there; say that content is omitted")
		default:
			t.Drop("only blank text was there; drop the turn")
		}
	})
}

func isBlank(b *chain.Block) bool {
	return b.Kind() == chain.Text && b.Text().Blank() && b.Signature().Blank()
}

func isSignedThinking(b *chain.Block) bool {
	return b.Kind() == chain.Thinking && !b.Signature().Blank()
}
