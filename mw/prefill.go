package mw

import (
	"bytes"
	"unicode"

	"github.com/turnwash/turnwash/chain"
)

// A PrefillPolicy says how a target treats a request that ends with the assistant. A nil function
// counts as returning false.
type PrefillPolicy struct {
	// Strip reports whether the target takes no prefill. The assistant turns at the end are then dropped,
	// unless the model wrote them, which reasoning or a signature shows.
	Strip func(*chain.Transcript) bool
	// Refuse reports whether the target refuses this turn as the last one. The turn is then kept, and
	// a user turn with [Placeholders.Continue] is added after it.
	Refuse func(*chain.Turn) bool
	// Trim is set if a prefill must not end in white space.
	Trim bool
	// EmptyAllowed is set if a last turn without content does not count as a prefill.
	EmptyAllowed bool
}

// Prefill repairs a request that ends with the assistant. Two kinds of turn do not count as a prefill:
// a turn that the provider paused while it ran its own tool, and a turn that the request resumes.
func Prefill(policy PrefillPolicy, texts Placeholders) chain.Middleware {
	prompt := texts.WithDefaults().Continue
	return func(next chain.Stage) chain.Stage { return &prefill{policy: &policy, prompt: prompt, next: next} }
}

type prefill struct {
	policy   *PrefillPolicy
	prompt   string
	next     chain.Stage
	held     chain.Queue
	last     *chain.Turn // the last turn in held
	prompted bool        // something other than system turns would be left if held were dropped
	written  bool        // the model wrote a turn in held
}

func (s *prefill) ServeTurn(t *chain.Turn) error {
	if t.Role() == chain.Assistant && !t.Has(chain.Call|chain.ServerCall|chain.ServerResult|chain.Compaction) {
		s.last, s.written = t, s.written || t.Facts().Reasoned || countBlocks(t, isSigned) > 0
		s.held.Push(t)
		return nil
	}
	s.prompted = s.prompted || t.Role() != chain.System
	if s.last != nil {
		s.last, s.written = nil, false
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
		case strip && s.prompted && !s.written:
			edit = func(t *chain.Turn) { t.Drop("a prefill is refused while thinking is on; drop it") }
		case strip, p.Refuse != nil && p.Refuse(last):
			const reason = "the target refuses a last assistant turn; add a user turn"
			s.held.Push(last.Transcript().NewTurn(chain.User, s.prompt, reason))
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
