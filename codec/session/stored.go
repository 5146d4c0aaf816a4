package session

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turnwash/turnwash/codec/session/internal/claude"
	"github.com/turnwash/turnwash/codec/session/internal/codex"
	"github.com/turnwash/turnwash/codec/session/internal/gemini"
	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/pi"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A Stored locates a session that an agent has stored. To open any other file, set only Path.
type Stored struct {
	// Agent is the agent's command: claude, codex, gemini, opencode, pi or openclaw.
	Agent string
	// Path is empty for a session in a database. ID is the id by which the agent resumes it.
	Path, ID string
	Modified time.Time
	// Name leads [Lookup] to this session from any folder: it is the ID if no other session has that, and else a path.
	// ShortName is as much of the ID as tells the session from all others, or else the Name.
	Name, ShortName string

	source store.Source
	all    []Stored // the listing that it comes from, if any
}

// Find lists the sessions that the five agents ran in a folder, or in any folder if it is "", newest first. It honours
// the environment variables that move their data, such as CODEX_HOME. A store that cannot be read is listed too, and
// opening it gives the cause. So it is with opencode's database, unless the program imports package sqlite.
func Find(ctx context.Context, folder string) ([]Stored, error) {
	all := list(ctx, folder, coders)
	if folder != "" {
		all = within(all, ancestry(folder)[:1])
	}
	return all, ctx.Err()
}

// Near is [Find] for a folder inside a project. It adds the sessions of the folders above, up to the root of the Git
// repository, or outside one up to the first folder that has any. It does not climb into the user's home.
func Near(ctx context.Context, folder string) ([]Stored, error) {
	return near(list(ctx, folder, coders), folder), ctx.Err()
}

func near(all []Stored, folder string) []Stored {
	folders := ancestry(folder)
	top := slices.IndexFunc(folders, func(f string) bool { return store.Exists(filepath.Join(f, ".git")) })
	if top < 0 {
		top = slices.IndexFunc(folders, func(f string) bool {
			// What belongs even to the folder "" belongs to every folder, and so does not mark a project.
			return slices.ContainsFunc(all, func(s Stored) bool { return s.source.BelongsTo(f) && !s.source.BelongsTo("") })
		})
	}
	return within(all, folders[:max(top, 0)+1])
}

// ancestry returns a folder with its links resolved, and then those above it, short of the user's home.
func ancestry(folder string) []string {
	resolved := func(path string) string {
		path, _ = filepath.Abs(path)
		target, _ := filepath.EvalSymlinks(path)
		return cmp.Or(target, path)
	}
	folders, home := []string{resolved(folder)}, resolved(store.Expand("~"))
	for f := filepath.Dir(folders[0]); !store.IsBelow(f, home) && f != filepath.Dir(f); f = filepath.Dir(f) {
		folders = append(folders, f)
	}
	return folders
}

func within(all []Stored, folders []string) []Stored {
	return matching(all, func(s Stored) bool { return slices.ContainsFunc(folders, s.source.BelongsTo) })
}

func matching(all []Stored, wanted func(Stored) bool) []Stored {
	return slices.DeleteFunc(slices.Clone(all), func(s Stored) bool { return !wanted(s) })
}

// coders are the agents whose sessions belong to folders and can be healed. agents adds OpenClaw.
var (
	coders = []*store.Agent{
		&pi.Format.Agent, &claude.Format.Agent, &codex.Format.Agent, &gemini.Format.Agent, &opencode.Format.Agent,
	}
	agents = append(slices.Clip(coders), &pi.OpenClaw)
)

func coderOf(summary Summary) *store.Agent {
	return coders[slices.IndexFunc(coders, func(a *store.Agent) bool { return a.Name == summary.Agent })]
}

// list returns all sessions of the agents, newest first.
func list(ctx context.Context, folder string, agents []*store.Agent) (all []Stored) {
	for _, agent := range agents {
		all = appendStored(all, agent, agent.Find(ctx, ancestry(folder)))
	}
	slices.SortFunc(all, func(a, b Stored) int { return cmp.Compare(a.ID, b.ID) })
	for i := range all {
		s, length := &all[i], 8
		for _, j := range []int{i - 1, i + 1} {
			for j >= 0 && j < len(all) && length < len(s.ID) && strings.HasPrefix(all[j].ID, s.ID[:length]) {
				length++
			}
		}
		isShared := i > 0 && all[i-1].ID == s.ID || i+1 < len(all) && all[i+1].ID == s.ID
		if s.all = all; !isShared && !s.source.IsLocal && plainID.MatchString(s.ID) {
			s.Name, s.ShortName = s.ID, s.ID[:min(length, len(s.ID))]
		}
	}
	slices.SortStableFunc(all, newestFirst)
	return all
}

// plainID matches an id that a command takes for neither a flag nor a file.
const plainID = lazyregexp.Regexp(`^\w[\w:-]*$`)

func newestFirst(a, b Stored) int { return b.Modified.Compare(a.Modified) }

func appendStored(all []Stored, agent *store.Agent, sources []store.Source) []Stored {
	for _, source := range sources {
		s := Stored{Agent: agent.Name, Path: source.Path, ID: source.ID, Modified: source.Modified, Name: source.Path}
		if source.Export != nil {
			s.Path, s.Name = "", source.Path+"#"+source.ID
		}
		s.ShortName, s.source = s.Name, source
		all = append(all, s)
	}
	return all
}

// Open returns the session's content, which can be read by offset.
func (s Stored) Open(ctx context.Context) (io.ReadSeekCloser, error) {
	if s.source.Err != nil {
		return nil, s.source.Err
	} else if s.source.Export == nil {
		return os.Open(s.Path)
	}
	content, err := s.source.Export(ctx)
	return exported{bytes.NewReader(content)}, err
}

type exported struct{ *bytes.Reader }

func (exported) Close() error { return nil }

// Title returns the title that the agent keeps outside the session, or "".
func (s Stored) Title() string { return s.source.Title }

// listed returns s as [Find] lists it, given its summary. A file outside the agent's folders stays as it is.
func (s Stored) listed(ctx context.Context, summary Summary) Stored {
	if s.all != nil {
		return s
	}
	agent := coderOf(summary)
	s.all = list(ctx, summary.Folder, []*store.Agent{agent})
	path, _ := filepath.Abs(s.Path)
	if i := slices.IndexFunc(s.all, func(other Stored) bool { return other.Path == path }); i >= 0 {
		return s.all[i]
	} else if s.Path != "" { // pi's copies are beside their original, wherever that is
		s.all = appendStored(s.all, agent, store.Files(filepath.Dir(path), 0))
	}
	return s
}

// Successor returns the copy that supersedes the session, given its summary. The end of the copy's id is all that
// records this, so the original need not be touched, and counts again once the copy is deleted.
func (s Stored) Successor(ctx context.Context, summary Summary) (Stored, bool) {
	all := s.listed(ctx, summary).all
	for i := range all {
		if strings.HasSuffix(all[i].ID, summary.Tag) {
			return all[i], true
		}
	}
	return Stored{}, false
}

// Resuming says how to resume the session, given its summary.
func (s Stored) Resuming(ctx context.Context, summary Summary) Copy {
	s = s.listed(ctx, summary)
	agent := coderOf(summary)
	c := Copy{ID: summary.ID, Path: s.Path, Name: cmp.Or(s.Name, s.Path), Resume: agent.Resume(summary.ID, s.Path)}
	// A session may have moved with its project, so the agent's own filing counts for more than what the session states.
	folders := slices.DeleteFunc(append([]string{summary.Folder, s.source.Folder}, ancestry("")...),
		func(folder string) bool { return !filepath.IsAbs(folder) || !store.Exists(folder) })
	if len(folders) > 0 {
		c.Folder = folders[max(slices.IndexFunc(folders, s.source.BelongsTo), 0)]
	}
	return c
}
