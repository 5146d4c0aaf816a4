package mw

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strconv"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// An IDStyle is what a target takes as the id of a call.
type IDStyle struct {
	// Punctuation lists the characters that are allowed besides ASCII letters and digits. AnyCharacter
	// allows every character.
	Punctuation  string
	AnyCharacter bool
	// MinLength and MaxLength are in bytes. Zero means no bound.
	MinLength, MaxLength int

	// Prefix is what every id must start with. If ItemPrefix is set, an id may have a second part that
	// starts with ItemPrefix. Sessions store Responses ids that way: "call_1|fc_1".
	Prefix, ItemPrefix string
	// Numbered accepts ids like "functions.NAME:3", and gives a repeated id the next free number.
	Numbered bool

	// PerTurn is set if ids need only be unique within a turn.
	PerTurn bool
	// Optional is set if a call may have no id.
	Optional bool
	// Server applies the style to the calls that the provider answers itself, too.
	Server bool
	// Refused is the style that the target enforces, if this one is partly only preferred. Rewriting an id that
	// breaks that style is marked as mending a fault.
	Refused *IDStyle
}

// CallIDs rewrites the ids that do not fit the style or are not unique, on the call and on its result.
// A new id depends only on the old id and on how often the old id occurred before, so it is the same
// on every run and does not change as the conversation grows. The rule belongs after [PairToolCalls].
func CallIDs(style IDStyle) chain.Middleware {
	allowed := newAlphabet(style.Punctuation)
	if style.AnyCharacter {
		allowed = newAlphabet("_-") // for new ids only
	}
	var enforced *renamer
	if style.Refused != nil {
		enforced = &renamer{IDStyle: style.Refused, alphabet: newAlphabet(style.Refused.Punctuation)}
	}
	return func(next chain.Stage) chain.Stage {
		s, _ := renamers.Get().(*renamer)
		s.IDStyle, s.alphabet, s.enforced, s.next = &style, allowed, enforced, next
		return s
	}
}

// renamers are pooled so that a request's allocations do not grow with its calls.
var renamers = sync.Pool{New: func() any { return new(renamer) }}

type renamer struct {
	*IDStyle
	alphabet *alphabet
	enforced *renamer // has only the style and alphabet of Refused
	next     chain.Stage

	uses  counts // how often each id has occurred
	scope uint64 // added to the keys of uses; it rises where PerTurn lets ids repeat

	ids        []byte                 // the new ids as JSON strings, one after another
	calls      []renaming             // the calls that have not been added to waiting yet
	answered   int                    // how many of them, from the first, have had their results
	waiting    stacks[idExtent]       // the new ids by their old ids, for results to look up
	server     map[uint64]chain.Value // the new ids of server calls; empty where the old id stays
	scratch    []byte
	renamedAny bool
}

// An idExtent is the position of a new id in renamer.ids. The zero value means that the old id stays.
type idExtent struct {
	start, end int
	fault      bool // the target refuses the old id
}

type renaming struct {
	call *chain.Block
	old  chain.Value
	new  idExtent
}

const renamed = "the id does not fit the target or is not unique; rewrite it"

func (s *renamer) ServeTurn(t *chain.Turn) error {
	if t.Role() == chain.Assistant {
		if s.answered > 0 {
			s.awaitResults()
		}
		s.renameCalls(t)
		// In a request this is put off, because adjacent assistant turns may be answered together.
		if t.Transcript().IsSession() {
			s.awaitResults()
		}
		return s.next.ServeTurn(t)
	}
	var id idExtent
	isNext := s.answered < len(s.calls) && s.calls[s.answered].call == t.Call()
	if isNext {
		id, s.answered = s.calls[s.answered].new, s.answered+1 // results in the order of their calls need no index
	} else if s.awaitResults(); t.Role() == chain.Result && !s.waiting.empty() {
		id, _ = s.waiting.pop(keyOf(t.ID()))
	}
	if s.answered == len(s.calls) {
		s.calls, s.answered = s.calls[:0], 0
	}
	if t.Transcript().MarkFaults(id.fault); id.end > 0 && (t.Call() == nil || isNext && !s.Optional) {
		t.SetID(s.ids[id.start:id.end], renamed)
	} else if t.Call() != nil && s.renamedAny {
		s.copyCallID(t, t.Call().ID())
	}
	if s.PerTurn {
		s.scope++
	}
	return s.next.ServeTurn(t)
}

// copyCallID gives a result the id of the call that [PairToolCalls] paired it with.
func (s *renamer) copyCallID(result *chain.Turn, id chain.Value) {
	own := result.ID()
	if !id.Blank() && (!own.Blank() || !s.Optional) && !sameString(own, id) {
		result.SetID(id, renamed)
	}
}

func (s *renamer) renameCalls(t *chain.Turn) {
	if s.waiting.empty() && len(s.calls) == 0 {
		s.ids = s.ids[:0]
	}
	for b := range t.Blocks() {
		if s.Server && b.Kind()&(chain.ServerCall|chain.ServerResult) != 0 {
			s.renameServerBlock(b)
		}
		if b.Kind() != chain.Call || s.Optional && b.ID().Empty() {
			continue
		}
		call := renaming{call: b, old: b.ID()}
		call.new = s.rename(call.old)
		s.calls = append(s.calls, call)
		if call.new.end > 0 {
			t.Transcript().MarkFaults(call.new.fault)
			b.SetID(s.ids[call.new.start:call.new.end], renamed)
			s.renamedAny = true
		}
	}
}

// renameServerBlock renames a server call, or gives a server result the new id of its call.
func (s *renamer) renameServerBlock(b *chain.Block) {
	old := keyOf(b.ID())
	if b.Kind() == chain.ServerCall {
		id := s.rename(b.ID())
		setKey(&s.server, old, bytes.Clone(s.ids[id.start:id.end]))
	}
	if id := s.server[old]; len(id) > 0 {
		b.Turn().Transcript().MarkFaults(s.enforced != nil)
		b.SetID(id, renamed)
	}
}

// awaitResults adds the latest calls to s.waiting, unless no id has been rewritten.
func (s *renamer) awaitResults() {
	for i := len(s.calls) - 1; i >= s.answered && len(s.ids) > 0; i-- {
		s.waiting.push(keyOf(s.calls[i].old), s.calls[i].new)
	}
	s.calls, s.answered = s.calls[:0], 0
}

// use counts an occurrence of an id, and returns how many occurrences came before it.
func (s *renamer) use(id []byte) uint32 {
	const spread = 0x9e3779b97f4a7c15 // keeps an id's keys for different scopes apart in the table
	n := s.uses.at(maphash.Bytes(seed, id) + s.scope*spread)
	*n++
	return *n - 1
}

// rename appends a new id to s.ids if the old id does not fit or has occurred before.
func (s *renamer) rename(old chain.Value) idExtent {
	id, item, idFits, itemFits := s.check(old)
	repeats := s.use(id)
	idFits = idFits && repeats == 0
	if idFits && itemFits {
		return idExtent{}
	}
	start := len(s.ids)
	s.ids = append(s.ids, '"')
	switch {
	case idFits:
		s.ids = append(s.ids, id...)
	case s.isNumbered(id):
		s.appendNextNumber(id)
	default:
		s.appendDerived(id, s.Prefix, repeats)
		for s.use(s.ids[start+1:]) > 0 { // the derived id is taken, so derive another
			s.ids = s.ids[:start+1]
			s.appendDerived(id, s.Prefix, s.use(id))
		}
	}
	if len(item) > 0 {
		s.ids = append(s.ids, '|')
		if itemFits {
			s.ids = append(s.ids, item...)
		} else {
			s.appendDerived(item, s.ItemPrefix, 0)
		}
	}
	s.ids = append(s.ids, '"')
	return idExtent{start, len(s.ids), s.isRefused(old, repeats)}
}

// isRefused reports whether the target refuses an id that has occurred this often before.
func (s *renamer) isRefused(old chain.Value, repeats uint32) bool {
	const mostCompared = 64 // a turn with very many calls must not take quadratic time
	if s.enforced == nil {
		return false
	}
	isSame := func(call renaming) bool { return bytes.Equal(call.old, old) }
	_, _, idFits, itemFits := s.enforced.check(old)
	return !idFits || !itemFits ||
		repeats > 0 && (!s.enforced.PerTurn || slices.ContainsFunc(s.calls[max(len(s.calls)-mostCompared, 0):], isSame))
}

// check splits an id into that of the call and that of its item, and reports whether each fits the style.
func (s *renamer) check(v chain.Value) (id, item []byte, idFits, itemFits bool) {
	id, paired := v.Bytes(), false
	if s.ItemPrefix != "" {
		id, item, paired = bytes.Cut(id, []byte("|"))
	}
	return id, item, v.IsString() && (s.fits(id, s.Prefix) || s.isNumbered(id)), !paired || s.fits(item, s.ItemPrefix)
}

func (s *renamer) isNumbered(id []byte) bool { return s.Numbered && numberedID.Match(id) }

func (s *renamer) fits(id []byte, prefix string) bool {
	return len(id) > len(prefix) && string(id[:len(prefix)]) == prefix &&
		len(id) >= s.MinLength && (s.MaxLength == 0 || len(id) <= s.MaxLength) &&
		(s.AnyCharacter || s.alphabet.allows(id))
}

// appendDerived appends a new id: the prefix, the start of the old id without its forbidden
// characters, and a hash of the old id and of repeats.
func (s *renamer) appendDerived(old []byte, prefix string, repeats uint32) {
	// Forty bytes fit nearly every target, so the id seldom needs rewriting if the provider changes.
	const portableLength, hashLength = 40, 9
	room := portableLength
	if s.MaxLength > 0 {
		room = min(room, s.MaxLength)
	}
	start := len(s.ids)
	if stem := max(room-hashLength, 0); stem > 0 {
		readable, _, _ := bytes.Cut(bytes.TrimPrefix(old, []byte(prefix)), []byte("|"))
		s.ids = s.alphabet.appendCleaned(append(s.ids, prefix...), readable[:min(len(readable), stem)])
		s.ids = s.ids[:min(len(s.ids), start+stem)]
	}
	s.scratch = binary.BigEndian.AppendUint32(append(s.scratch[:0], old...), repeats)
	sum := sha256.Sum256(s.scratch)
	length := max(min(hashLength, room), s.MinLength-(len(s.ids)-start))
	for _, c := range sum[:min(length, len(sum))] {
		s.ids = append(s.ids, alphanumerics[int(c)%len(alphanumerics)])
	}
}

const numberedID lazyregexp.Regexp = `^functions\.[\w-]+:\d{1,9}$`

// appendNextNumber appends an id like "functions.NAME:3" with the next number that is free.
func (s *renamer) appendNextNumber(id []byte) {
	start, stem := len(s.ids), id[:bytes.IndexByte(id, ':')+1]
	repeated, _ := strconv.ParseUint(string(id[len(stem):]), 10, 32)
	// The search resumes where the last one for this tool ended, which keeps it linear.
	resume := maphash.Bytes(seed, stem)
	for n := max(uint32(repeated), *s.uses.at(resume)) + 1; ; n++ {
		s.ids = strconv.AppendUint(append(s.ids[:start], stem...), uint64(n), 10)
		if s.use(s.ids[start:]) == 0 {
			*s.uses.at(resume) = n
			return
		}
	}
}

func (s *renamer) End() error {
	next := s.next
	if s.waiting.reset() && s.uses.reset() {
		clear(s.calls[:cap(s.calls)])
		s.next, s.scope, s.calls, s.answered, s.server, s.renamedAny = nil, 0, s.calls[:0], 0, nil, false
		renamers.Put(s)
	}
	return next.End()
}
