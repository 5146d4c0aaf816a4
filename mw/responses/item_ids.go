package responses

import (
	"bytes"
	"hash/maphash"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// An IDPolicy says which item ids are deleted. A repeated id is always deleted.
type IDPolicy struct {
	// Malformed removes ids that OpenAI cannot have issued for their item.
	Malformed bool
	// Unlinked reports whether to delete the id of an item that has no reasoning item before it since
	// the user last spoke. Nil counts as returning false.
	Unlinked func(*chain.Transcript) bool
	// All removes every id that an item can do without.
	All bool
}

// ItemIDs deletes the item ids that the server would refuse, and never makes up new ones. A reasoning
// item or a hosted tool call with a refused id is dropped whole. It marks as faults the ids that are
// repeated or malformed.
func ItemIDs(policy IDPolicy) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		s, _ := itemIDStages.Get().(*itemIDs)
		*s = itemIDs{IDPolicy: policy, next: next, seen: s.seen}
		return s
	}
}

var (
	// The stages are pooled so that a request's allocations do not grow with its ids.
	itemIDStages = sync.Pool{New: func() any { return &itemIDs{seen: make(map[uint64]bool)} }}
	seed         = maphash.MakeSeed()
)

type itemIDs struct {
	IDPolicy
	next chain.Stage
	seen map[uint64]bool

	asked, needsLink bool // whether Unlinked has been called, and what it returned
	linked           bool // a reasoning item with an id has been kept since the user last spoke
}

func (s *itemIDs) ServeTurn(t *chain.Turn) error {
	if !s.asked {
		s.asked, s.needsLink = true, s.Unlinked != nil && s.Unlinked(t.Transcript())
	}
	if t.Role() != chain.Assistant {
		s.linked = s.linked && t.Role() != chain.User
		if id := t.Member("id"); !id.Empty() && t.Role() != chain.OtherRole && !bytes.Equal(id, t.ID()) {
			refused := s.refused(t.Message(), id.Bytes())
			if t.Transcript().MarkFaults(refused); refused || s.All {
				t.DeleteMember("id", badID)
			} else if s.needsLink && !s.linked && t.Role() != chain.Result {
				t.DeleteMember("id", lostLink)
			}
		}
		return s.next.ServeTurn(t)
	}
	reasoningDropped := false
	for b := range t.Blocks() {
		if b.OpensMessage() { // the parts of one message share its id
			reasoningDropped = s.repair(b, reasoningDropped)
		}
	}
	dropIfEmpty(t)
	return s.next.ServeTurn(t)
}

const badID = "the target refuses the item's id; delete it"

// repair checks the id of the item that starts with b. reasoningDropped says whether the latest
// reasoning item of the turn was dropped, and repair returns its new value.
func (s *itemIDs) repair(b *chain.Block, reasoningDropped bool) bool {
	item := b.Message()
	id := item.Member("id").Bytes()
	refused := len(id) > 0 && s.refused(item, id)
	b.Turn().Transcript().MarkFaults(refused || reasoningDropped && b.Kind() != chain.Thinking)
	switch {
	case b.Kind() == chain.Thinking && refused:
		b.Drop("the target refuses the reasoning's id; drop the item")
		return true
	case b.Kind() == chain.Thinking:
		s.linked = s.linked || len(id) > 0 && !s.All
		if s.All {
			item.DeleteMember("id", badID)
		}
		return false
	case len(id) == 0:
	case refused && b.Kind()&(chain.OtherKind|chain.Compaction) != 0 && !item.Member("role").Exists():
		b.Drop("the item was already sent; drop it")
	case refused || s.All:
		unlink(b, badID)
	case reasoningDropped,
		s.needsLink && !s.linked && (bytes.HasPrefix(id, []byte("fc_")) || bytes.HasPrefix(id, []byte("msg_"))):
		unlink(b, lostLink)
	}
	return reasoningDropped
}

// refused records an id, and reports whether it is a repeat or is malformed.
func (s *itemIDs) refused(item chain.Object, id []byte) bool {
	before := len(s.seen)
	s.seen[maphash.Bytes(seed, id)] = true
	return len(s.seen) == before || s.Malformed && !wellFormed(item, id)
}

// idPrefixes has the start of an id, by the type of its item.
var idPrefixes = map[string]string{
	"message": "msg", "": "msg", "function_call": "fc", "custom_tool_call": "ctc", "reasoning": "rs",
}

func wellFormed(item chain.Object, id []byte) bool {
	const maxLength = 64
	prefix, isKnown := idPrefixes[string(item.Member("type").Bytes())]
	if !isKnown || prefix == "msg" && !item.Member("role").Exists() { // a reference may omit its type too
		return true
	}
	foreign := func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}
	return len(id) <= maxLength && bytes.HasPrefix(id, []byte(prefix)) && !bytes.ContainsFunc(id, foreign)
}

func (s *itemIDs) End() error {
	const maxPooledIDs = 1 << 15
	next := s.next
	if len(s.seen) <= maxPooledIDs {
		clear(s.seen)
		s.next = nil
		itemIDStages.Put(s)
	}
	return next.End()
}
