package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/pi"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A Copy is a session that [Session.Copy] has written.
type Copy struct {
	ID string `json:"id"`
	// Path is empty if the agent has imported the copy into its database.
	Path string `json:"path,omitempty"`
	// Name leads [Lookup] to it from any folder.
	Name string `json:"-"`
	// Resume is the command line that resumes the copy, when it is run in Folder.
	Resume []string `json:"-"`
	Folder string   `json:"folder,omitempty"`
}

// CopyOptions configure [Session.Copy].
type CopyOptions struct {
	// Original is where the session is stored. Some agents need the copy in the same folder.
	Original Stored
	// Supersedes is the Tag of the session that the copy takes the place of. The default is that of its original.
	Supersedes string
	// NoItemIDs removes the ids that the Responses API gave to the items of a Codex session. Rules cannot do that,
	// because the common form lacks those ids.
	NoItemIDs bool
	// NoUsage removes the token counts by which the agent would take a shortened history for as long as it was.
	NoUsage bool
	View    View
	// Check, if not nil, is given the stored copy, as it is read back.
	Check func(*Session) error
}

// An IncompleteError says that a copy was stored, but is not all that it should be.
type IncompleteError struct{ error }

func (e IncompleteError) Unwrap() error { return e.error }

// Copy runs the chain and stores the result as a new session, in the agent's own format and where the agent looks for
// sessions, with what else the agent keeps under the session's id. It leaves out damaged lines, and the errors stored
// after the last reply. Records that no rule changes keep their bytes, apart from ids. The copy appears complete or not
// at all. Copy then reads it back, and returns an [IncompleteError] if it differs from what the chain gave.
func (s *Session) Copy(ctx context.Context, run codec.Run, opts CopyOptions) (Copy, error) {
	summary, err := s.Summary()
	if err != nil {
		return Copy{}, err
	} else if opts.Original.Agent == pi.OpenClaw.Name {
		return Copy{}, errors.New("only OpenClaw writes to its database: put turnwash proxy between it and its provider")
	}
	agent, original := &s.index.Format.Agent, opts.Original.listed(ctx, summary)
	id := agent.NewID()
	c := Copy{ID: id[:len(id)-store.TagLength] + cmp.Or(opts.Supersedes, summary.Tag)}
	if c.Folder = original.Resuming(ctx, summary).Folder; agent.CopyPath != nil {
		c.Path, _ = filepath.Abs(agent.CopyPath(original.Path, c.Folder, c.ID))
	}
	c.Name, c.Resume = cmp.Or(c.Path, c.ID), agent.Resume(c.ID, c.Path)
	title := strings.TrimSpace(strings.TrimPrefix(cmp.Or(original.Title(), summary.Title), store.Label))
	h := store.Handover{From: summary.ID, To: c.ID, Path: c.Path, Title: store.Label + " " + title}

	counts := &tally{ids: strings.NewReplacer(h.To, h.From, h.Suffix(), "")}
	how := store.Copying{Handover: h, NoItemIDs: opts.NoItemIDs, NoUsage: opts.NoUsage}
	how.Edits = func(yield func(store.Edit) bool) {
		e := &editor{before: make([][]uint64, s.length), edit: store.Edit{Seq: -1}, yield: yield, tally: counts}
		run.Chain = run.Chain.Prepend(chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, e.note)})
		s.index.Fail(s.Stream(ctx, e, run, opts.View))
		e.advance(s.length)
	}
	if err := s.publish(ctx, how, original.Path, c); err != nil {
		return Copy{}, err
	}
	// The copy exists now, and an interrupt must not leave it half entered.
	if ctx = context.WithoutCancel(ctx); agent.Register != nil {
		if err = agent.Register(ctx, h); err != nil {
			err = fmt.Errorf("it lacks %w", err)
		}
	}
	if err = errors.Join(err, s.readBack(ctx, &c, counts, opts)); err != nil {
		return c, IncompleteError{err}
	}
	return c, nil
}

// publish stores the files and folders that the agent keeps for the original, and then the copy. If that fails, it
// leaves nothing behind.
func (s *Session) publish(ctx context.Context, how store.Copying, original string, c Copy) (err error) {
	agent := &s.index.Format.Agent
	var sources, targets []string
	if original, _ = filepath.Abs(original); agent.Belongings != nil && plainID.MatchString(how.From) {
		sources, targets = agent.Belongings(original, how.From), agent.Belongings(c.Path, c.ID)
	}
	for i, from := range sources {
		if !store.Exists(from) {
			continue
		}
		defer func() {
			if err != nil {
				_ = os.RemoveAll(targets[i])
			}
		}()
		for _, path := range []string{from, targets[i]} {
			quoted := chain.Quote(path + string(filepath.Separator))
			how.Paths = append(how.Paths, quoted[1:len(quoted)-1])
		}
		if content, notAFile := os.ReadFile(from); notAFile == nil {
			err = store.WriteFile(targets[i], bytes.NewReader(content))
		} else {
			err = cmp.Or(os.MkdirAll(targets[i], 0o700), os.CopyFS(targets[i], os.DirFS(from)))
		}
		if err != nil {
			return err
		}
	}
	var spool store.Spool
	defer spool.Close()
	content, err := spool.Fill(codec.MaxBytes, func(w io.Writer) error { return s.index.Dialect.Copy(w, how) })
	if err := cmp.Or(s.index.Err(), err, ctx.Err()); err != nil {
		return err
	} else if c.Path == "" {
		return agent.Import(ctx, content, c.Folder)
	}
	return store.WriteFile(c.Path, content)
}

// readBack compares the stored copy with the history that is in counts.
func (s *Session) readBack(ctx context.Context, c *Copy, counts *tally, opts CopyOptions) error {
	found, err := Lookup(ctx, cmp.Or(c.Path, c.ID))
	if err != nil {
		return fmt.Errorf("it cannot be read back: %w", err)
	}
	file, err := found[0].Open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	stored, err := Open(ctx, file, s.maxLine)
	if err != nil {
		return err
	}
	defer stored.Close()
	if summary, err := stored.Summary(); err == nil {
		c.Name = found[0].listed(ctx, summary).Name
	}
	if err = cmp.Or(stored.Stream(ctx, counts, codec.Run{}, opts.View), counts.difference()); opts.Check != nil {
		err = errors.Join(err, opts.Check(stored))
	}
	return err
}
