package mw

import (
	"bytes"
	"unicode"

	"github.com/turnwash/turnwash/chain"
)

// A PrefillPolicy says what a target makes of a request that ends with the
// assistant. Each function may be nil, which means no.
type PrefillPolicy struct {
	// Strip reports whether the trailing turns must go.
	Strip func(*chain.Transcript) bool
	// Refuse reports whether the target refuses this turn in last place. It then
	// stays, and a user turn with the text Continue follows.
	Refuse   func(*chain.Turn) bool
	Continue string
	// Trim is set if a prefill must not end in white space.
	Trim bool
	// EmptyAllowed is set if a last turn without content is no prefill.
	EmptyAllowed bool
}

// Prefill mends the end of a request. A turn that the provider paused while it
// ran a tool of its own is no prefill, nor is one that the request resumes.
func Prefill(policy PrefillPolicy) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &prefill{policy: &policy, next: next} }
}

type prefill struct {
	policy  *PrefillPolicy
	next    chain.Stage
	held    chain.Queue
	last    *chain.Turn // the last of those held
	spokeTo bool        // the history has more than the held turns and system turns
}

func (s *prefill) ServeTurn(t *chain.Turn) error {
	if t.Role() == chain.Assistant && !t.Has(chain.Call|chain.ServerCall|chain.ServerResult|chain.Compaction) {
		s.held.Push(t)
		s.last = t
		return nil
	}
	s.spokeTo = s.spokeTo || t.Role() != chain.System
	if s.last != nil {
		s.last = nil
		if err := s.held.Flush(s.next, nil); err != nil {
			return err
		}
	}
	return s.next.ServeTurn(t)
}

func (s *prefill) End() error {
	var edit func(*chain.Turn)
	if p, last := s.policy, s.last; last != nil && !last.Resumed() && (last.First() != nil || !p.EmptyAllowed) {
		strip := p.Strip != nil && p.Strip(last.Transcript())
		switch {
		case strip && s.spokeTo:
			edit = func(t *chain.Turn) { t.Drop("a prefill is refused while thinking is on; drop it") }
		case strip, p.Refuse != nil && p.Refuse(last):
			s.held.Push(last.Transcript().NewTurn(chain.User, p.Continue, "the target refuses a last assistant turn; add a user turn"))
		case p.Trim:
			trimEnd(last)
		}
	}
	return s.held.End(s.next, edit)
}

func trimEnd(t *chain.Turn) {
	const reason = "the prefill ends in white space; trim it"
	for b := t.Last(); b != nil && b.Kind() == chain.Text; b = t.Last() {
		text := b.Text().Bytes()
		trimmed := bytes.TrimRightFunc(text, unicode.IsSpace)
		if len(trimmed) > 0 {
			if len(trimmed) < len(text) {
				b.SetText(chain.Quote(string(trimmed)), reason)
			}
			return
		}
		b.Drop(reason)
	}
}
