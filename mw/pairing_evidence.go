package mw

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// pairLeftovers pairs the results of a round that matched no call with its unanswered calls, where there is
// evidence. Two ids that merely differ are two calls: pairing them would give one tool the other's outcome.
func (s *pairer) pairLeftovers(r *round) {
	var rest []orphan
	paired := 0
	for i, call := range r.leftoverCalls(r.orphans) {
		o := r.orphans[i]
		if call < 0 {
			rest = append(rest, o)
			continue
		}
		s.pair(slotRef{r, call}, o.Turn, false)
		s.attach(slotRef{r, call}, o.Turn)
		r.arrived, r.unsorted = slices.Insert(r.arrived, o.at+paired, o.Turn), true
		paired++
	}
	if paired > 0 {
		r.orphans = rest
	}
	// Stored output keeps its ids, so the two are paired only when it is sent to a target.
	// A stand-in would prevent that, so the call counts as answered.
	for _, call := range r.leftoverCalls(r.keptOrphans) {
		if call >= 0 {
			r.slots[call].answered = true
		}
	}
}

// leftoverCalls returns, for each orphan, the index of the one unanswered call that it belongs to, or -1.
// It may return nil if there is no such pair.
func (r *round) leftoverCalls(orphans []orphan) (calls []int) {
	const mostCompared = 64 // each orphan is compared with each call, which must not take quadratic time
	if len(orphans) == 0 || len(orphans) > mostCompared {
		return nil
	}
	for _, o := range orphans {
		found, candidates := -1, 0
		for i, slot := range r.slots {
			if slot.lacksResult() && belongsTo(o.Turn, slot.call, len(orphans) == 1) {
				found, candidates = i, candidates+1
			}
		}
		if candidates != 1 || slices.Contains(calls, found) {
			found = -1
		}
		calls = append(calls, found)
	}
	return calls
}

// belongsTo reports whether a result that matched no call is evidently that of call. A missing id is
// evidence only for a result that is alone.
func belongsTo(result *chain.Turn, call *chain.Block, alone bool) bool {
	name := result.Name()
	if name.Blank() {
		name = result.Member("name") // optional in some formats
	}
	switch {
	case !result.MayAnswer(call), !namesAgree(name, call.Name()) && !placeholderName.Match(name.Bytes()):
		return false
	case result.ID().Blank():
		return alone
	case call.ID().Blank():
		return alone && sameString(name, call.Name())
	}
	return respells(result.ID().Bytes(), call.ID().Bytes()) || respells(call.ID().Bytes(), result.ID().Bytes())
}

// respells reports whether id is what a client may have made of original: the same but for white space
// and punctuation, one half of "call_id|item_id", or its start, cut at a provider's limit.
func respells(id, original []byte) bool {
	own, whole := lettersAndDigits(id), lettersAndDigits(original)
	call, item, _ := bytes.Cut(original, []byte("|"))
	isCut := len(id) == 40 || len(id) == 64
	return len(own) > 0 && (bytes.Equal(own, whole) || isCut && bytes.HasPrefix(whole, own) ||
		bytes.Equal(own, lettersAndDigits(call)) || bytes.Equal(own, lettersAndDigits(item)))
}

func lettersAndDigits(id []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, id)
}

// placeholderName matches what clients write when they have lost a tool's name: a word
// such as "unknown", or something that looks like a call id, such as "call_12" or "a1b2c3".
const placeholderName lazyregexp.Regexp = `(?i)^(unknown(_tool|_function)?|tool|function|` +
	`(call|toolu|tooluse|fc)[_-]([a-z\d]{16,}|[a-z]*\d[a-z\d]*))$|\d[a-z]+\d+[a-z]+\d|\d{5}`

// restoreRole makes a result of a message that has another role, but names an open call of the current
// round as a result does. If a proper result for that call is still to come, the message stays as it is.
func (s *pairer) restoreRole(t *chain.Turn) {
	r := s.current
	if r == nil || r.firstOpen() == nil || t.Has(chain.Call|chain.Thinking) {
		return
	}
	const reason = "the message is the result of a call, under another role; make it a result"
	id, only := t.Member("tool_call_id|tool_use_id|call_id"), t.First()
	isWrapped := id == nil && only != nil && only == t.Last() && only.Kind() == chain.OtherKind &&
		!bytes.Contains(only.Member(""), []byte(`"source"`)) // text could not stand for an attachment
	if isWrapped { // a result in Anthropic's form, in another API
		id = only.Member("tool_use_id")
	}
	if id.Blank() || s.tr.ResultAhead(id, s.seq) {
		return
	}
	s.indexCalls(r, false)
	if ref := s.popOpen(keyOf(id)); ref.round != nil {
		s.open.push(keyOf(id), ref) // findCall takes it again
		if t.Answer(ref.slot().call, reason); isWrapped {
			only.ReplaceWithText(outcome(only.Member("")), reason)
		}
	}
}
