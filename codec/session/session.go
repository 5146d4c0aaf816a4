// Package session reads, repairs and copies the stored sessions of pi, OpenClaw, Claude Code, Codex, Gemini CLI and
// opencode. It detects a file's format from its content, and presents the messages of every format in one common form,
// which is pi's.
//
// A session is read in two passes. The first builds a small index and finds the active branch: the line of messages
// that the agent would continue. The second reads that branch by offset and streams it through a chain. Only the first
// few megabytes of a file stay in memory, except that the sessions of Gemini CLI and opencode are loaded whole.
package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/claude"
	"github.com/turnwash/turnwash/codec/session/internal/codex"
	"github.com/turnwash/turnwash/codec/session/internal/gemini"
	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/pi"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

var formats = []*store.Format{pi.Format, claude.Format, codex.Format, gemini.Format, opencode.Format, opencode.Format2}

// A Session is an indexed session file. No run changes what a later one sees, but Copy must be the last. It must be
// closed.
type Session struct {
	// index is nil after Close, which returns it to a pool for other sessions.
	index *store.Index
	// The input is spooled if it cannot seek, and again if it must be unpacked.
	spool, unpacked store.Spool
	source          *io.SectionReader
	maxLine         int
	// length is the number of messages in the history, and compacted is how many at its start predate the last
	// compaction. The compaction's summary counts as one of those.
	length, compacted int
}

type (
	// A Model has the Provider, API and ID of the model that wrote a turn, in the session's own spelling.
	Model = store.Model
	// A Preamble has the System prompt and the Tools that a session stores. Either may be empty.
	Preamble = store.Preamble
	// A Tool has the Name, Description and Parameters of a function that the model may call.
	Tool = store.Tool
	// A Remark has a Text and a Place. It points out something that is not a fault, and never quotes the conversation.
	Remark = store.Remark
	// A Summary is what a session says about itself.
	Summary = store.Summary
)

// A View says how to present the messages. The zero View leaves them as stored.
type View struct {
	// OtherModel reports whether a model differs from the one that the history will be sent to. The answer sets
	// [chain.Facts.OtherModel] on assistant turns. The Model is empty for a turn that names none.
	OtherModel func(Model) bool
	// AsUser turns summaries, custom messages and shell executions into user turns, which is how a model must receive
	// them. It also leaves out the system messages that make up the [Preamble].
	AsUser bool
	// Verbatim shows the history as its own agent sends it. Blocks that only the agent's API knows are not shown as text,
	// and the turns that a compaction keeps are not marked, since the agent goes on sending their signatures.
	Verbatim bool
	// From is the number of messages to skip at the start.
	From int
}

// Starts reports whether head, the first bytes of a file, is that of a session and not of one or more requests. JSON
// Lines of an unknown kind count as a session, because the error of [Open] lists the formats that it knows.
func Starts(head []byte) bool {
	head = jsonstring.TrimBOM(head)
	decoder := json.NewDecoder(bytes.NewReader(head))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		if first, _ := decoder.Token(); open == json.Delim('[') && first == json.Delim('{') {
			return false // a list of messages
		}
		// A crash can leave NUL bytes before a session's first whole record.
		return store.Starts(formats, head) || bytes.Contains(head, []byte("\x00{\"type\""))
	}
	for decoder.More() {
		switch name, _ := decoder.Token(); name {
		case "type", "parentUuid", "projectHash":
			return true
		case "messages": // a session stored as a single JSON document has this member too
			return store.Starts(formats, head[:decoder.InputOffset()])
		case "input", "contents", "request", "url", "body":
			return false
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			return store.Starts(formats, head) // a session's first line may be cut off, or longer than the head
		}
	}
	_, err := decoder.Token()
	return err == nil && decoder.More() || store.Starts(formats, head)
}

// indexes reuses an index's buffers, which take megabytes.
var indexes = sync.Pool{New: func() any { return new(store.Index) }}

func lineLimit(maxLine int) int { return min(cmp.Or(maxLine, codec.DefaultMaxBytes), codec.MaxBytes) }

// Open indexes a session. No line may be longer than maxLine bytes; zero means
// [codec.DefaultMaxBytes].
//
// If r has ReadAt and can Seek, as a file does, it is read by offset from its current position until Close. Any other
// reader is first copied to a temporary file.
//
// A Codex session may be compressed. If it is a fork, its first part is read from the file that it was forked from.
func Open(ctx context.Context, r io.Reader, maxLine int) (*Session, error) {
	s, path := &Session{maxLine: lineLimit(maxLine)}, ""
	if file, ok := r.(interface{ Name() string }); ok {
		path, _ = filepath.Abs(file.Name())
	}
	var err error
	s.source, err = s.spool.ByOffset(r, s.maxLine)
	if err == nil {
		if write := codex.Unpack(s.source, path); write != nil {
			s.source, err = s.unpacked.Fill(s.maxLine, write)
		}
	}
	return s.read(ctx, path, false, err)
}

// read indexes the source, unless getting it has failed.
func (s *Session) read(ctx context.Context, path string, unsealed bool, err error) (*Session, error) {
	s.index, _ = indexes.Get().(*store.Index)
	if s.index.Path, s.index.Unsealed = path, unsealed; err == nil {
		err = s.index.Read(ctx, s.source, s.maxLine, formats)
	}
	if err == nil {
		s.length, s.compacted = s.index.Dialect.History()
		err = s.index.Err()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Unseal opens the input again, for a session whose summary says IsSealed. The new session's history has the messages
// that the encrypted summaries replaced, and so has a copy of it. It is valid until s is closed, and needs no Close.
func (s *Session) Unseal(ctx context.Context) (*Session, error) {
	if s.index == nil {
		return nil, errClosed
	}
	return (&Session{source: s.source, maxLine: s.maxLine}).read(ctx, s.index.Path, true, nil)
}

// Close ends all use of s. It does not close the reader. A second call does nothing.
func (s *Session) Close() error {
	index := s.index
	if index == nil {
		return nil
	}
	s.index = nil
	if index.Reset() {
		indexes.Put(index)
	}
	return errors.Join(s.spool.Close(), s.unpacked.Close())
}

var errClosed = errors.New("the session is closed")

// ask returns what the dialect answers, unless the session is closed or could not be read.
func ask[T any](s *Session, question func(store.Dialect) T) (answer T, err error) {
	if s.index == nil {
		return answer, errClosed
	}
	answer = question(s.index.Dialect)
	return answer, s.index.Err()
}

// LastModel returns the model that the active branch used or chose last. Its
// API is empty if the model has not answered yet.
func (s *Session) LastModel() (Model, error) { return ask(s, store.Dialect.LastModel) }

// Preamble returns the system prompt and the tools of the active branch.
func (s *Session) Preamble() (Preamble, error) { return ask(s, store.Dialect.Preamble) }

// Remarks lists the record types that this package does not know, each at its first record. Such records are skipped,
// since agents keep adding types for their own bookkeeping.
func (s *Session) Remarks() []Remark {
	if s.index == nil {
		return nil
	}
	return s.index.Remarks
}

// Stream runs the chain over the messages of the active history, and passes the resulting turns to sink.
func (s *Session) Stream(ctx context.Context, sink chain.Stage, run codec.Run, view View) error {
	const checkInterval = 256 // how many messages pass between checks for cancellation
	if s.index == nil {
		return errClosed
	}
	defer s.index.EndRun()
	header, root := s.index.Load(&s.index.Header)
	if err := s.index.Err(); err != nil {
		return err
	}
	defer s.index.Release(header)
	if run.OnChange != nil {
		for _, skipped := range s.index.Notes {
			run.OnChange(skipped)
		}
	}
	s.index.Verbatim = view.Verbatim
	d := &decoder{Session: s, view: view, images: -1}
	d.tr = wire.Driver.Open(ctx, d, driver.Source{Doc: header, Root: root}, run.OnChange)
	defer wire.Driver.Close(d.tr)

	head := wire.Driver.Start(run.Chain, d.tr, sink)
	for seq := max(view.From, 0); seq < s.length; seq++ {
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

// Rewrite runs the chain and writes the messages to w, one on each line.
func (s *Session) Rewrite(ctx context.Context, w io.Writer, run codec.Run, view View) error {
	return s.Stream(ctx, &encoder{w: w, out: make([]byte, 0, 2*flushSize)}, run, view)
}
