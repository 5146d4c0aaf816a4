package mw

import "github.com/turnwash/turnwash/chain"

// Blankness says which text blocks count as blank.
type Blankness uint8

// The degrees of blankness, starting with the one that removes the most.
const (
	AnyBlank     Blankness = iota // empty or white space
	EmptyOrAlone                  // empty, or white space that has a cache marker or is all of a message
	OnlyEmpty                     // empty
)

// Blanks configures [BlankText].
type Blanks struct {
	Degree Blankness
	// Omitted is the text for a user turn or a result that is left empty.
	Omitted string
}

// BlankText drops blank text blocks that have no signature. White space between two signed thinking
// blocks stays, because the signatures cover it. If a user turn or a result is left empty, it gets a
// text. Any other turn that is left empty is dropped.
func BlankText(blanks Blanks) chain.Middleware {
	return chain.EachTurn(chain.AnyRole&^chain.OtherRole, blanks.drop)
}

func (c Blanks) drop(t *chain.Turn) {
	degree, omitted := c.Degree, c.Omitted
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
	signedBefore := 0
	for b := range t.Blocks() {
		if isSignedThinking(b) {
			signedBefore++
		}
		keepSpace := signedBefore > 0 && signedBefore < signed || t.Resumed()
		if !isBlank(b) {
			continue
		}
		isRefused := alone || !keepSpace && b.Member(cacheMarker).IsObject()
		if b.Text().Empty() || degree == AnyBlank && !keepSpace || degree == EmptyOrAlone && isRefused {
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
}

func isBlank(b *chain.Block) bool {
	return b.Kind() == chain.Text && b.Text().Blank() && b.Signature().Blank()
}

func isSignedThinking(b *chain.Block) bool {
	return b.Kind() == chain.Thinking && !b.Signature().Blank()
}
