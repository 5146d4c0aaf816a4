package session

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A Copy is a session that [Session.Copy] has written.
type Copy struct {
	ID string `json:"id"`
	// Path is empty if the agent has imported the copy into its database.
	Path string `json:"path,omitempty"`
	// Resume is the command line that resumes the copy.
	Resume []string `json:"-"`
}

// CopyOptions configure [Session.Copy].
type CopyOptions struct {
	// Original is the path of the session's file, or "". Some agents need the copy in the same folder.
	Original string
	// NoItemIDs removes the ids that the Responses API gave to the items of a Codex session. Rules cannot do that,
	// because the common form lacks those ids.
	NoItemIDs bool
	View      View
}

// Copy runs the chain and stores the result as a new session, in the agent's own format and where the agent looks for
// sessions. It leaves out damaged lines, and the errors stored after the last reply. Records that no rule changes keep
// their bytes, apart from ids. The copy appears complete or not at all.
func (s *Session) Copy(ctx context.Context, run codec.Run, opts CopyOptions) (Copy, error) {
	if s.index == nil {
		return Copy{}, errClosed
	}
	summary := s.index.Dialect.Summary() // Stream reports a failure to read
	edits := func(yield func(store.Edit) bool) {
		e := &editor{before: make([][]uint64, s.length), edit: store.Edit{Seq: -1}, yield: yield}
		run.Chain = run.Chain.Prepend(chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, e.note)})
		s.index.Fail(s.Stream(ctx, e, run, opts.View))
		e.advance(s.length)
	}
	agent, now := &s.index.Format.Agent, time.Now()
	c := Copy{ID: agent.NewID()}
	var content store.Spool
	if err := content.Create(); err != nil {
		return c, err
	}
	defer content.Close()
	err := s.index.Dialect.Copy(content, store.Copying{ID: c.ID, Edits: edits, NoItemIDs: opts.NoItemIDs})
	_, seekErr := content.Seek(0, io.SeekStart)
	if err := cmp.Or(s.index.Err(), err, seekErr, ctx.Err()); err != nil {
		return c, err
	}
	if c.Resume = agent.Resume(c.ID, ""); agent.CopyPath == nil {
		return c, agent.Import(ctx, content, summary.Folder)
	}
	c.Path, _ = filepath.Abs(agent.CopyPath(opts.Original, c.ID, now))
	c.Resume = agent.Resume(c.ID, c.Path)
	return c, store.WriteFile(c.Path, content)
}

// An editor is the last stage of a chain. It compares each turn with its original, and yields the edits for a copy.
type editor struct {
	// before has the hashes of each message as it was before the rules ran.
	before [][]uint64
	// edit is that of the latest message. It is held back, since new messages may still follow.
	edit  store.Edit
	yield func(store.Edit) bool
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
