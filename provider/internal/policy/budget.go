package policy

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// Budget has the fields of provider.Budget, which documents them.
type Budget struct {
	Bytes, Images, Documents, Media, KeepImages, ResultBytes, Tokens int
}

// Within returns the budget that keeps to both.
func (b Budget) Within(other Budget) Budget {
	return Budget{
		Bytes: Lowest(b.Bytes, other.Bytes), Images: Lowest(b.Images, other.Images),
		Documents: Lowest(b.Documents, other.Documents), Media: Lowest(b.Media, other.Media),
		KeepImages: Lowest(b.KeepImages, other.KeepImages), ResultBytes: Lowest(b.ResultBytes, other.ResultBytes),
		Tokens: Lowest(b.Tokens, other.Tokens),
	}
}

// Lowest returns the lower of two limits, of which zero is none.
func Lowest(a, b int) int {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

// limits returns the caller's budget within the target's own limits.
func (p *plan) limits() Budget {
	return p.Budget.Within(Budget{Bytes: p.Limits.Bytes, Images: p.Limits.Images, Documents: p.Limits.Documents})
}

func (p *plan) cuts() budget.Cuts {
	return budget.Cuts{Medium: p.texts.CutMedium, Middle: p.texts.CutMiddle, Turns: p.texts.CutTurns, Unsign: p.PrefixBound}
}

func moreImagesThan(limit int) catalog.Condition {
	return func(tr *chain.Transcript) bool { return tr.Images() > limit }
}

// nearlyLargerThan leaves room for what repairs add.
func nearlyLargerThan(limit int) catalog.Condition {
	return func(tr *chain.Transcript) bool { return len(tr.Input()) > limit/2 }
}

// LimitPassed returns the limit on the bytes of a request if size is past it, and else zero.
func LimitPassed(t catalog.Target, s Settings, size int) int {
	// No provider documents a lower limit, so most requests need no profile.
	const lowestDocumented = 4_000_000
	if size < Lowest(lowestDocumented, s.Budget.Bytes) {
		return 0
	}
	if limit := newPlan(t, s).limits().Bytes; size > limit {
		return limit
	}
	return 0
}
