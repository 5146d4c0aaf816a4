package policy

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

func afterSwitch(tr *chain.Transcript) bool { return tr.Hints().OtherModel > 0 }

func afterCompaction(tr *chain.Transcript) bool {
	return tr.IsSession() || tr.Hints().BeforeCompaction > 0
}

func byOtherModel(t *chain.Turn) bool { return t.Facts().OtherModel }

// holds leaves a rule out of the requests that have nothing for it.
func holds(kinds chain.Kind) catalog.Condition {
	return func(tr *chain.Transcript) bool { return tr.MayHold(0, kinds) }
}

// holdsSystem is holds for system turns, which a caller's rule may add.
func (p *plan) holdsSystem() catalog.Condition {
	if p.Open {
		return nil
	}
	return func(tr *chain.Transcript) bool { return tr.MayHold(chain.System, 0) }
}

func not(c catalog.Condition) catalog.Condition {
	return func(tr *chain.Transcript) bool { return !c(tr) }
}

func hasContent(b *chain.Block) bool { return !b.Member("content").Empty() }

func unstored(tr *chain.Transcript) bool { return tr.Member("store").Is("false") }

func isReference(b *chain.Block) bool {
	kind := b.Member("type")
	return kind.Is("item_reference") || !kind.Exists() && b.Member("id").Exists() && !b.Member("role").Exists()
}

func isOnlyAnID(b *chain.Block) bool { return b.Signature().Blank() && !b.Member("id").Empty() }

func hasEmptyText(b *chain.Block) bool { return b.Text().IsString() && b.Text().Empty() }
