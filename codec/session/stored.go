package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A Stored is a session where its agent keeps it. For a file of your own, set only Path.
type Stored struct {
	// Agent is the agent's command: claude, codex, gemini, opencode or pi.
	Agent string
	// Path is empty for a session in a database, and ID then names it.
	Path, ID string
	Modified time.Time

	export func(context.Context, io.Writer) error
}

// Find lists the sessions that the five agents have held in a folder, or in any if the folder
// is "", the newest first. It honours their variables for where their homes are. An error
// for one agent does not keep the others' sessions from being returned.
func Find(ctx context.Context, folder string) (found []Stored, err error) {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil && folder != "" {
		folder, _ = filepath.Abs(resolved)
	}
	for _, f := range formats {
		sources, findErr := f.Agent.Find(ctx, folder)
		if findErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", f.Name, findErr))
		}
		for _, s := range sources {
			found = append(found, Stored{f.Agent.Name, s.Path, s.ID, s.Modified, s.Export})
		}
	}
	slices.SortStableFunc(found, func(a, b Stored) int { return b.Modified.Compare(a.Modified) })
	return found, err
}

// Open returns the session's content, which can be read by offset.
func (s Stored) Open(ctx context.Context) (io.ReadSeekCloser, error) {
	if s.export == nil {
		return os.Open(s.Path)
	}
	file, err := os.CreateTemp("", "turnwash-*.json")
	if err != nil {
		return nil, err
	}
	if err = s.export(ctx, file); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, removeTemp(file))
	}
	return exported{file}, nil
}

type exported struct{ *os.File }

func (e exported) Close() error { return removeTemp(e.File) }

// A Summary is what a session says about itself.
type Summary struct {
	// Agent is as in a [Stored]. Folder is where the session was held, if the file tells.
	Agent, ID, Folder string
	// Title is the agent's, or else the start of the first prompt.
	Title string
	// Messages is the length of the active history, and Answered how much of it the provider
	// has answered: that many messages end with the last reply that did not fail.
	Messages, Answered int
	// Failure is the error that the agent stored after that reply, if it did not cure it
	// itself. Status is its HTTP status, if the agent stored that apart.
	Failure string
	Status  int
	// Unresumable says why the agent refuses the file itself, if it does.
	Unresumable string
	// Damage is what could not be read, or had to be linked anew.
	Damage []chain.Change
}

// Summary may be called before Stream, Rewrite or Copy.
func (s *Session) Summary() (Summary, error) {
	if s.index == nil {
		return Summary{}, errClosed
	}
	own, err := s.index.Dialect.Summary()
	summary := Summary{
		Agent: s.index.Format.Agent.Name, ID: own.ID, Folder: own.Folder, Title: own.Title, Messages: s.length,
		Failure: own.Failure, Status: own.Status, Unresumable: own.Unresumable, Damage: slices.Clone(s.index.Notes),
	}
	for seq := s.length - 1; seq >= 0 && summary.Answered == 0 && err == nil; seq-- {
		err = s.withMessage(seq, func(field func(string) chain.Value) {
			if field("role").Is("assistant") && !field("stopReason").Is("error") && !field("content").Empty() {
				summary.Answered = seq + 1
			}
		})
	}
	const promptsTried = 16
	for seq := 0; seq < min(s.length, promptsTried) && summary.Title == "" && err == nil; seq++ {
		err = s.withMessage(seq, func(field func(string) chain.Value) {
			if field("role").Is("user") && !field("display").Is("false") {
				summary.Title = titleOf(field("content"))
			}
		})
	}
	return summary, err
}

// withMessage lets visit read the members of one message of the history.
func (s *Session) withMessage(seq int, visit func(field func(string) chain.Value)) error {
	doc, message, _, err := s.index.Dialect.Message(seq)
	if err == nil {
		visit(func(name string) chain.Value { return doc.Member(message, name) })
		s.index.Release(doc)
	}
	return err
}

// titleOf returns the first line that a person wrote. Agents put their own text in tags.
func titleOf(content chain.Value) string {
	texts := []chain.Value{content}
	for _, block := range rawjson.Values(content) {
		texts = append(texts, rawjson.Member(block, "text"))
	}
	for _, text := range texts {
		line, _, _ := strings.Cut(strings.TrimSpace(text.String()), "\n")
		if text.IsString() && line != "" && line[0] != '<' {
			const longest = 200
			return strings.ToValidUTF8(line[:min(len(line), longest)], "")
		}
	}
	return ""
}
