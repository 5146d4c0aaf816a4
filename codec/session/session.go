// Package session is the codec for stored OpenClaw and pi sessions, versions 1
// to 3, and repairs their files.
//
// A session is read in two passes. The first builds a small index and finds the
// active branch; the second reads that branch by offset and streams it through a
// chain. Beyond its first few megabytes a file is never held in memory.
package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

// A Session is an indexed session file. It is good for one call of Stream or
// Rewrite, and must then be closed.
type Session struct {
	// The index goes on to other sessions, so a closed one lets go of it.
	index *indexed
}

type indexed struct {
	file    file
	spool   *os.File
	tree    tree
	header  entry
	results wire.Results
	plan    *plan   // nil unless the file is being repaired
	context []int32 // the entries that are replayed, in order
	// compacted is how many entries at the start of context predate the last
	// compaction, its summary included.
	compacted int
}

// A Model names what wrote a turn, as the session spells it.
type Model struct{ Provider, API, ID string }

// A View says how to present the messages. The zero View leaves them as stored.
type View struct {
	// OtherModel reports whether a model is not the target. It sets
	// [chain.Facts.OtherModel] on assistant turns. A turn may name no model.
	OtherModel func(Model) bool
	// AsUser makes user turns of summaries, custom messages and shell
	// executions, as a model must receive them.
	AsUser bool
}

var sessions = sync.Pool{New: func() any { return new(indexed) }}

// Open indexes a session. No line may be longer than maxLine bytes; zero means
// [codec.DefaultMaxBytes].
//
// If r has ReadAt and can Seek, as a file does, it is read by offset from where
// it stands, until Close. Otherwise it is spooled to a temporary file.
func Open(ctx context.Context, r io.Reader, maxLine int) (*Session, error) {
	maxLine = min(cmp.Or(maxLine, codec.DefaultMaxBytes), codec.MaxBytes)
	source, spool, err := byOffset(r, maxLine)
	if err != nil {
		return nil, err
	}
	s, _ := sessions.Get().(*indexed)
	s.spool = spool
	s.file.open(source, source.Size(), maxLine)
	if err := s.index(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	s.context, s.compacted = s.tree.context(s.context)
	return &Session{s}, nil
}

// Close ends all use of s. It does not close the reader. A second call does nothing.
func (s *Session) Close() error {
	index := s.index
	if index == nil {
		return nil
	}
	s.index = nil
	return index.close()
}

var errClosed = errors.New("the session is closed")

func (s *indexed) close() error {
	err := removeSpool(s.spool)
	const maxPooledEntries = 1 << 16
	if s.file.close() && s.tree.entries.length <= maxPooledEntries {
		s.results.Reset()
		*s = indexed{file: s.file, tree: tree{entries: s.tree.entries.emptied()}, results: s.results, context: s.context[:0]}
		sessions.Put(s)
	}
	return err
}

// LastModel returns the model that the active branch used or chose last. Its
// API is empty if the model has not answered yet.
func (s *Session) LastModel() (Model, error) {
	if s.index == nil {
		return Model{}, errClosed
	}
	return s.index.lastModel()
}

func (s *indexed) lastModel() (Model, error) {
	var chosen Model
	for i := s.tree.leaf; i != none; i = s.tree.entries.at(i).parent {
		e := s.tree.entries.at(i)
		if e.kind != messageEntry && e.kind != modelEntry {
			continue
		}
		doc, root, err := s.file.load(e)
		if err != nil {
			return Model{}, err
		}
		message := doc.Get(root, "message")
		m := Model{Provider: string(doc.Word(root, "provider")), ID: string(doc.Word(root, "modelId"))}
		if e.kind == messageEntry {
			m = modelOf(&doc.Doc, message)
		}
		s.file.release(doc)
		switch {
		case m.ID == "" || m.Provider == "openclaw": // its bookkeeping turns name no real model
		case chosen.ID == "" && e.kind == modelEntry:
			chosen = m
		case e.kind == modelEntry:
		case chosen.ID == "" || chosen.ID == m.ID && chosen.Provider == m.Provider:
			return m, nil
		default:
			return chosen, nil
		}
	}
	return chosen, nil
}

// Stream runs the chain over the messages of the active context, into sink.
func (s *Session) Stream(ctx context.Context, sink chain.Stage, run codec.Run, view View) error {
	if s.index == nil {
		return errClosed
	}
	return s.index.stream(ctx, sink, run, view)
}

func (s *indexed) stream(ctx context.Context, sink chain.Stage, run codec.Run, view View) error {
	header, root, err := s.file.load(&s.header)
	if err != nil {
		return err
	}
	defer s.file.release(header)
	if run.OnChange != nil {
		for _, skipped := range s.tree.notes {
			run.OnChange(skipped)
		}
	}
	d := &decoder{indexed: s, view: view, images: -1}
	d.tr = driver.Open(ctx, driver.Source{Codec: d, Doc: header, Root: root, OnChange: run.OnChange})
	defer driver.Close(d.tr)
	head := run.Chain.Then(d.tr, sink)
	for seq := range s.context {
		if seq%checkInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		t, err := d.Reread(seq)
		if err == nil && t != nil {
			err = head.ServeTurn(t)
		}
		if err != nil {
			return err
		}
	}
	return head.End()
}

// checkInterval is how many lines are read between looks at the context.
const checkInterval = 256

// Rewrite runs the chain and writes the messages to w, one on each line.
func (s *Session) Rewrite(ctx context.Context, w io.Writer, run codec.Run, view View) error {
	e := newEncoder(w)
	defer e.close()
	return s.Stream(ctx, e, run, view)
}
