package mw

import "github.com/turnwash/turnwash/chain"

// Blankness says which text blocks count as blank.
type Blankness uint8

// The degrees of blankness, starting with the one that removes the most.
const (
	AnyBlank     Blankness = iota // empty or white space
	EmptyOrAlone                  // empty, or white space that has a cache marker or is all of a message
	OnlyEmpty                     // empty
	NeverBlank
)

// Blanks configures [BlankText].
type Blanks struct {
	Degree Blankness
	// Refused is the degree that the target refuses. Dropping such a block is marked as mending a fault.
	Refused *Blankness
}

// BlankText drops blank text blocks that have no signature. White space between two signed thinking
// blocks stays, because the signatures cover it. If a user turn or a result is left empty, it gets
// texts.OmittedContent. Any other turn that is left empty is dropped.
func BlankText(blanks Blanks, texts Placeholders) chain.Middleware {
	omitted := texts.WithDefaults().OmittedContent
	return chain.EachTurn(chain.AnyRole&^chain.OtherRole, func(t *chain.Turn) { blanks.drop(t, omitted) })
}

func (c Blanks) drop(t *chain.Turn, omitted string) {
	if !t.Has(chain.Text) || countBlocks(t, isBlank) == 0 {
		return
	}
	sharesMessage := t.Facts().Attached || t.Facts().BeforeResult
	alone := countBlocks(t, isNotBlank) == 0 && t.Role() != chain.Result && !sharesMessage
	signedBefore, signed := 0, countBlocks(t, isSignedThinking)
	for b := range t.Blocks() {
		if isSignedThinking(b) {
			signedBefore++
		}
		keepSpace := signedBefore > 0 && signedBefore < signed || t.Resumed()
		if !isBlank(b) {
			continue
		}
		blankness := AnyBlank
		switch {
		case b.Text().Empty():
			blankness = OnlyEmpty
		case alone && c.Degree == EmptyOrAlone:
			blankness = EmptyOrAlone
		case keepSpace:
			continue
		case alone, b.Member(cacheMarker).IsObject():
			blankness = EmptyOrAlone
		}
		if blankness >= c.Degree {
			t.Transcript().MarkFaults(c.Refused != nil && blankness >= *c.Refused)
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
