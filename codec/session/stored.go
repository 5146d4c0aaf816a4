package session

import (
	"bytes"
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

// A Stored locates a session that an agent has stored. To open any other file, set only Path.
type Stored struct {
	// Agent is the agent's command: claude, codex, gemini, opencode or pi.
	Agent string
	// Path is empty for a session in a database, and ID then names it.
	Path, ID string
	Modified time.Time

	export func(context.Context, io.Writer) error
}

// Find lists the sessions that the five agents ran in a folder, or in any folder if it is "", newest first. It honours
// the environment variables that move their data, such as CODEX_HOME. After an error for one agent, it still returns
// the sessions of the others.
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
	var content bytes.Buffer
	err := s.export(ctx, &content)
	return exported{bytes.NewReader(content.Bytes())}, err
}

type exported struct{ *bytes.Reader }

func (exported) Close() error { return nil }

// A Summary is what a session says about itself.
type Summary struct {
	// Agent is as in a [Stored]. Folder is the session's working directory, if the file records it.
	Agent, ID, Folder string
	// Title is the title that the agent gave the session, or else the start of the first prompt.
	Title string
	// Messages is the length of the active history. Answered is its length up to and including the last reply that did
	// not fail.
	Messages, Answered int
	// Failure is the error that the agent stored after that reply, unless the agent then cured it by itself. Status is
	// the error's HTTP status, if the agent stored one.
	Failure string
	Status  int
	// Unresumable says why the agent would refuse to load the file. It is empty if the agent can resume it.
	Unresumable string
	// Damage lists the lines that could not be read, and the links that had to be replaced.
	Damage []chain.Change
}

// Summary describes the session. It may be called before Stream, Rewrite or Copy.
func (s *Session) Summary() (Summary, error) {
	if s.index == nil {
		return Summary{}, errClosed
	}
	own := s.index.Dialect.Summary()
	err := s.index.Err()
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

// titleOf returns the first line of the first text in content that the user wrote. It skips texts that start with "<",
// because agents wrap their own text in tags.
func titleOf(content chain.Value) string {
	texts := []chain.Value{content}
	for _, block := range rawjson.Split(content).List("") {
		texts = append(texts, block.Get("text"))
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
