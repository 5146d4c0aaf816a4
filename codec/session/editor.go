package session

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// An editor is the last stage of a chain. It compares each turn with its original, and yields the edits for a copy.
type editor struct {
	// before has the hashes of each message as it was before the rules ran.
	before [][]uint64
	// edit is that of the latest message. It is held back, since new messages may still follow.
	edit  store.Edit
	yield func(store.Edit) bool
	tally *tally
}

var editSeed = maphash.MakeSeed()

// hashes returns a hash of a turn's role and call id, followed by a hash of each block.
func hashes(t *chain.Turn) []uint64 {
	all := []uint64{maphash.Bytes(editSeed, t.ID()) + uint64(t.Role())}
	for b := range t.Blocks() {
		all = append(all, maphash.Bytes(editSeed, b.Member("")))
	}
	return all
}

func (e *editor) note(t *chain.Turn) { e.before[t.Facts().Seq] = hashes(t) }

// ServeTurn records what the rules did to a turn. A turn that a rule has moved is recorded as dropped from its old
// place and added at the new one.
func (e *editor) ServeTurn(t *chain.Turn) error {
	seq := t.Facts().Seq
	e.tally.add(t, 1)
	if t.Placed() {
		e.edit.After = append(e.edit.After, *messageOf(t, -1, nil))
		return nil
	}
	if e.advance(seq); !slices.Equal(hashes(t), e.before[seq]) {
		e.edit.Message = messageOf(t, seq, e.before[seq][1:])
	}
	return nil
}

func (*editor) End() error { return nil }

// advance yields the edits before message seq. A message that has not reached the editor by then was dropped.
func (e *editor) advance(seq int) {
	for e.edit.Seq < seq {
		e.yield(e.edit)
		e.edit = store.Edit{Seq: e.edit.Seq + 1, Dropped: e.edit.Seq+1 < seq}
	}
}

// messageOf copies a turn for an edit. The turn replaces message seq, whose blocks had the hashes in before. For a new
// turn, seq is -1.
func messageOf(t *chain.Turn, seq int, before []uint64) *store.Message {
	m := &store.Message{Role: t.Role(), CallID: t.ID().String(), Tool: t.Name().String(), Failed: t.Facts().Failed}
	for b := range t.Blocks() {
		block := store.Block{
			From: -1, Kind: b.Kind(),
			Text: bytes.Clone(b.Text()), ID: bytes.Clone(b.ID()), Name: bytes.Clone(b.Name()),
			Arguments: bytes.Clone(b.Arguments()), Signature: bytes.Clone(b.Signature()),
		}
		if at := b.Place(); int(at.Message) == seq && at.Block >= 0 && int(at.Block) < len(before) {
			block.From, block.Same = int(at.Block), maphash.Bytes(editSeed, b.Member("")) == before[at.Block]
		}
		m.Blocks = append(m.Blocks, block)
	}
	return m
}

// A tally compares two histories in constant memory: it counts the pieces of one up and those of the other down, each
// under its hash. A piece is an attachment, a signature, a call's name, or a line of text, since formats join texts in
// different ways.
type tally struct {
	texts, others [1 << 16]int32
	// ids replaces the copy's ids by the original's, which the text has where it names files and subagents.
	ids *strings.Replacer
}

func (c *tally) add(t *chain.Turn, by int32) {
	count := func(counts *[1 << 16]int32, piece string) {
		if piece = strings.TrimSpace(piece); piece != "" && piece != store.DummySignature {
			counts[uint16(maphash.String(editSeed, piece))] += by
		}
	}
	for b := range t.Blocks() {
		switch b.Kind() {
		case chain.Text:
			for line := range strings.Lines(c.ids.Replace(b.Text().String())) {
				count(&c.texts, line)
			}
		case chain.Image, chain.File:
			count(&c.others, b.Text().String())
		case chain.Call:
			count(&c.others, b.Name().String())
		case chain.Thinking, chain.Compaction:
			count(&c.others, b.Signature().String())
		}
	}
}

// ServeTurn counts a turn of the second history.
func (c *tally) ServeTurn(t *chain.Turn) error {
	c.add(t, -1)
	return nil
}

func (*tally) End() error { return nil }

// difference describes what the second history lacks or adds. More text is no fault: agents add notes of their own.
func (c *tally) difference() error {
	var lines, lost, added int32
	for i := range c.texts {
		lines, lost, added = lines+max(c.texts[i], 0), lost+max(c.others[i], 0), added+max(-c.others[i], 0)
	}
	if lines+lost+added == 0 {
		return nil
	}
	return fmt.Errorf("its history lacks %d lines of text, and has %d fewer and %d more calls, attachments or signatures "+
		"than it should", lines, lost, added)
}
