package recovery

import "time"

// A State says how much an [Entry] is trusted.
type State uint8

// The states.
const (
	// Suspected steps have cured the history once, which may have been chance. They change no request.
	Suspected State = iota
	// Known steps have cured the conversation on two turns. They apply to each request that continues the history.
	Known
	// Failed says that no form of exactly this history was accepted.
	Failed
)

// An Entry is what a search has found out about one history. It holds no message text and no API key.
type Entry struct {
	// These are fingerprints: of the history's first turn, of all its turns but the last, and of all.
	Opening uint64 `json:"opening,omitempty"`
	Stem    uint64 `json:"key,omitempty"`
	Whole   uint64 `json:"whole"`
	Turns   int    `json:"turns,omitempty"`

	Host    string    `json:"host,omitempty"`
	API     string    `json:"api,omitempty"`
	Model   string    `json:"model,omitempty"`
	Expires time.Time `json:"expires,omitzero"`

	State State `json:"state,omitempty"`
	Plan  Plan  `json:"steps,omitempty"`
	// Cures is on how many turns in a row the plan has cured the conversation, after the first.
	Cures int `json:"cures,omitempty"`
	// Crashes is set if the refusal was a bare 500.
	Crashes bool `json:"crashes,omitempty"`
	// Fault is the fingerprint of the error that a failed search could not get rid of.
	Fault uint64 `json:"failed,omitempty"`
}

// Key identifies the entry. One history can have an entry in each state.
func (e *Entry) Key() uint64 { return keyOf(e.Whole, e.State) }

func keyOf(whole uint64, state State) uint64 { return whole + uint64(state) }

// forgotten returns the entry that deletes e: one with its key that has expired.
func (e *Entry) forgotten() Entry { return Entry{Whole: e.Whole, State: e.State} }

func (e *Entry) isLive(now time.Time) bool { return now.Before(e.Expires) }

// recalled is what is remembered of a request's conversation. An entry that was not found is zero.
type recalled struct {
	lesson, suspicion, failure Entry
	// continues is set if the request has the suspicion's whole history. Otherwise it differs in the last turn
	// of that: the agent may have rewritten the turn, or this may be another conversation.
	continues bool
}

// recall finds the entries about the longest histories that h continues.
func (s *Store) recall(h *history) (r recalled) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	get := func(key uint64) Entry {
		if e, ok := s.entries[key]; ok && e.isLive(now) {
			return *e
		}
		return Entry{}
	}
	r.failure = get(keyOf(h.whole(), Failed))
	for n := h.turns(); n > 0 && r.lesson.Turns == 0; n-- {
		if s.lengths[n] {
			r.lesson = get(keyOf(h.sums[n], Known))
			if e := get(keyOf(h.sums[n], Suspected)); e.Turns > 0 && r.suspicion.Turns == 0 {
				r.suspicion, r.continues = e, true
			}
		}
		if s.lengths[n+1] && r.suspicion.Turns == 0 && r.lesson.Turns == 0 && h.replied > n {
			r.suspicion = get(s.stems[h.sums[n]])
		}
	}
	return r
}
