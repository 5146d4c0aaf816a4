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
	"time"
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
