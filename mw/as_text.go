package mw

import "github.com/turnwash/turnwash/chain"

// AsText takes out of the history the blocks, results and items whose JSON the
// target refuses. What can be read in one stays, as labelled text. A call takes its
// result with it, and reasoning just goes. It belongs before [PairToolCalls].
func AsText(refused func(chain.Object) bool, labels ToolLabels) chain.Middleware {
	return PartsAsText(func(t *chain.Turn) bool { return refused(t.Object()) }, func(b *chain.Block) bool { return refused(b.Object()) }, labels)
}

// PartsAsText is [AsText] for the results and items that one function picks, and the blocks that another does.
func PartsAsText(refusedTurn func(*chain.Turn) bool, refusedBlock func(*chain.Block) bool, labels ToolLabels) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		s := &asText{refusedTurn: refusedTurn, refusedBlock: refusedBlock, labels: labels, calls: make(map[uint64]bool)}
		return chain.EachTurn(chain.AnyRole, s.visit)(next)
	}
}

// BlocksAsText is [AsText] for blocks that are no calls, picked one by one.
func BlocksAsText(refused func(*chain.Block) bool, labels ToolLabels) chain.Middleware {
	s := &asText{labels: labels}
	return chain.EachBlock(chain.AnyRole, chain.AnyKind&^chain.Call, func(b *chain.Block) {
		if t := b.Turn(); refused(b) {
			s.otherAsText(b)
			if t.Role() == chain.Assistant && t.Empty() {
				t.Drop("nothing is left of the turn; drop it")
			}
		}
	})
}

type asText struct {
	refusedTurn  func(*chain.Turn) bool
	refusedBlock func(*chain.Block) bool
	labels       ToolLabels
	calls        map[uint64]bool // whether the latest call with each id was converted
}

const (
	keptAsText = "the target refuses the block; keep what it says as text"
	unsaid     = "the target refuses the block, and nothing in it can be read; drop it"
)

func (s *asText) visit(t *chain.Turn) {
	switch {
	case t.Role() == chain.Result && (s.calls[keyOf(t.ID())] || s.refusedTurn(t)):
		s.blocks(t)
		s.labels.resultAsText(t, keptAsText)
	case t.Role() != chain.OtherRole || t.First() != nil:
		s.blocks(t)
		if t.Emptied() && t.Role() != chain.Result && t.Empty() {
			t.Drop("nothing is left of the turn; drop it")
		}
	case s.refusedTurn(t):
		text := s.labelled(t.Object())
		if text == "" {
			t.Drop(unsaid)
			return
		}
		t.Recast(chain.User, keptAsText)
		t.AppendText(text, keptAsText)
	}
}

func (s *asText) blocks(t *chain.Turn) {
	for b := range t.Blocks() {
		refused := b.Kind() != chain.Data && s.refusedBlock(b)
		if b.Kind() == chain.Call {
			s.calls[keyOf(b.ID())] = refused
		}
		switch {
		case !refused && b.Inner() != nil:
			s.blocks(b.Inner())
		case !refused:
		case b.Kind() == chain.Call:
			s.labels.callAsText(b, keptAsText)
		case b.Kind() == chain.Text:
			b.ReplaceWithText(b.Text().String(), keptAsText)
		case b.Kind() == chain.Thinking:
			b.Drop("the target refuses this type of reasoning; drop it")
		default:
			s.otherAsText(b)
		}
	}
}

func (s *asText) otherAsText(b *chain.Block) {
	if text := s.labelled(b.Object()); text != "" {
		b.ReplaceWithText(text, keptAsText)
	} else {
		b.Drop(unsaid)
	}
}

// labelled returns what can be read in o after the label, or "".
func (s *asText) labelled(o chain.Object) string {
	text := readable(o.Member(""))
	if text == "" {
		return ""
	}
	return s.labels.Result + " " + text
}
