package mw

import (
	"cmp"
	"regexp"
	"sync"

	"github.com/turnwash/turnwash/chain"
)

// Pairing configures [PairToolCalls].
type Pairing struct {
	// Texts has the stand-in result of a call that has none, the label of a result that has no call, and the
	// user turn that fills a gap which a result has left after the assistant.
	Texts Placeholders
	// StandIns matches the stand-in results that other programs write. Like our own, they
	// are dropped if the real result comes later. Nil matches those of Codex and OpenClaw.
	StandIns *regexp.Regexp
	// DropOrphans drops a result that has no call, instead of keeping it as text.
	DropOrphans bool

	// ByName pairs by the tool's name where a call or a result has no id. If only one of a
	// pair has a name, it is copied to the other.
	ByName bool
	// OptionalIDs leaves a result's id alone where it differs from its call's.
	OptionalIDs bool
	// InOrder sorts results into the order of their calls.
	InOrder bool

	// Neighbours is for targets that join adjacent assistant turns. A turn with a block of
	// one of these kinds may stand between the calls before it and their results.
	Neighbours chain.Kind
	// TextFirst is set if user content may precede results in their message.
	TextFirst bool
	// OthersBetween is set if a [chain.OtherRole] turn may stand between a call and its result.
	OthersBetween bool
	// Anywhere is set if a result may stand anywhere after its call.
	Anywhere bool

	// Refused has the leniency of the target itself, if this is stricter. The changes that it would make too are
	// marked as mending faults.
	Refused *Pairing

	// Stored is set if the output will be saved, and may later be sent to any target. The
	// rule then keeps a result without a call (unless DropOrphans is set), a call that never
	// ran, and a call that can have no stand-in. It rewrites no id or name, and adds no user turn.
	Stored bool
}

// PairToolCalls makes sure that each call is followed directly by exactly one result.
// Providers reuse ids, so a result belongs to the nearest earlier turn with an
// unanswered call of its id.
//
//   - A displaced result moves back to its call.
//   - A call without a result gets a stand-in. If its turn was interrupted, the call is dropped.
//   - An exact duplicate of a result is dropped.
//   - A result that matches no call is paired with an unanswered call of its turn only on evidence: its id
//     is the call's in another spelling, or it has no id and there is no other candidate.
//   - A message that names an open call as a result does becomes that result, whatever its role.
//   - Any other result without a call becomes user text.
//   - The result of an async call stays where it is. So do further results of a call
//     whose last result said that it was still running.
//   - The calls of a turn that the request resumes stay unanswered.
func PairToolCalls(p Pairing) chain.Middleware {
	p.Texts = p.Texts.WithDefaults()
	standIn := chain.Quote(p.Texts.MissingResult)
	return func(next chain.Stage) chain.Stage {
		s, _ := pairers.Get().(*pairer)
		s.Pairing, s.standIn, s.next = &p, standIn, next
		return s
	}
}

// pairers are pooled so that a request's allocations do not grow with its results.
var pairers = sync.Pool{New: func() any { return new(pairer) }}

// A pairer groups turns into rounds: an assistant turn with calls, and its results.
// The other pairing_*.go files each hold one step:
//
//	match       finds the call that a result answers
//	evidence    finds it for a result with a respelled id, or under another role
//	results     decides whether a result stays, moves, is dropped or becomes text
//	duplicates  recognizes a result that came before
//	backlog     holds a round back while a late result may still come
//	round       puts a finished round in order, and sends it on
//	stand_ins   adds missing results, and replaces them if the real ones come
type pairer struct {
	*Pairing
	standIn chain.Value // the text of a stand-in, as JSON
	next    chain.Stage
	tr      *chain.Transcript
	seq     int   // Facts.Seq of the latest turn of the input
	err     error // the first from the next stage, after which nothing more is passed on

	current *round   // the round whose results are arriving, or nil
	backlog []*round // earlier rounds that have not been sent, oldest first
	spare   *round   // a sent round, kept to reuse its memory

	open     stacks[slotRef]         // the calls that an out-of-order result may answer
	standIns []slotRef               // calls answered by a stand-in, and not yet added to open
	running  map[uint64]*chain.Block // calls that are still running, by resultKey
	seen     seenResults

	lastRole   chain.Role // of the latest turn that was sent or queued
	resultGone bool       // a result after that turn was moved away or dropped
	// These tell faults from tidying: the latest round while only text before results has followed it, and whether
	// the latest result that is gone could have stayed.
	adjoining *round
	couldStay bool
}

func (s *pairer) ServeTurn(t *chain.Turn) error {
	s.tr, s.seq = t.Transcript(), max(s.seq, t.Facts().Seq)
	s.tr.MarkFaults(s.Refused != nil)
	if t.Role() != chain.Result {
		s.restoreRole(t)
	}
	switch {
	case t.Role() == chain.Result:
		s.serveResult(t)
	case s.joinsCurrentCalls(t):
		s.current.addCalls(t)
	case s.mayStandAmongResults(t):
		s.leaveInPlace(t)
	default:
		s.serveAfterRound(t)
	}
	return s.err
}

// serveAfterRound handles a turn that ends the current round, and may start the next.
func (s *pairer) serveAfterRound(t *chain.Turn) {
	if !t.Facts().BeforeResult {
		s.adjoining = nil
	}
	s.closeRound()
	if t.Role() == chain.Assistant {
		s.fillGap()
	}
	if t.Role() == chain.Assistant && t.Has(chain.Call) && !t.Resumed() {
		s.startRound(t)
	} else {
		s.send(t)
	}
}

// tidy calls edit, whose changes mend no fault if the target is lenient about them.
func (s *pairer) tidy(isLenient bool, edit func()) {
	s.tr.MarkFaults(s.Refused != nil && !isLenient)
	edit()
	s.tr.MarkFaults(s.Refused != nil)
}

// enforced returns what the target itself demands.
func (s *pairer) enforced() *Pairing { return cmp.Or(s.Refused, s.Pairing) }

// joinsCurrentCalls reports whether t directly follows the assistant turn of the current
// round, and the target treats the two as one turn.
func (s *pairer) joinsCurrentCalls(t *chain.Turn) bool {
	r := s.current
	return r != nil && t.Role() == chain.Assistant && t.Has(s.Neighbours) &&
		len(r.arrived) == 0 && len(r.orphans) == 0 && !s.resultGone
}

// mayStandAmongResults reports whether the target accepts t, which is not a result,
// between a call and its result.
func (s *pairer) mayStandAmongResults(t *chain.Turn) bool {
	return s.current != nil && (s.TextFirst && t.Facts().BeforeResult || s.OthersBetween && t.Role() == chain.OtherRole)
}

// fillGap adds a user turn if an assistant turn has lost the result that followed it.
// It is called before each assistant turn, and at the end.
func (s *pairer) fillGap() {
	const reason = "a result has left its place after the assistant; put a user turn there"
	if !s.Stored && s.resultGone && s.lastRole == chain.Assistant {
		var filler *chain.Turn
		s.tidy(s.couldStay, func() { filler = s.tr.NewTurn(chain.User, s.Texts.Continue, reason) })
		s.send(filler)
	}
}

func (s *pairer) End() error {
	s.closeRound()
	s.fillGap()
	for len(s.backlog) > 0 {
		s.sendOldestRound()
	}
	if s.err != nil {
		return s.err
	}
	next := s.next
	if s.open.reset() && s.seen.reset() {
		*s = pairer{open: s.open, seen: s.seen, spare: s.spare}
		pairers.Put(s)
	}
	return next.End()
}
