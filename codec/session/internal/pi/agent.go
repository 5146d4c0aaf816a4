package pi

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

var agent = store.Agent{
	Name: "pi", Find: find, NewID: store.OrderedID, CopyPath: copyPath,
	Resume: func(_, path string) []string { return []string{"pi", "--session", path} },
}

func home() string { return store.Home("PI_CODING_AGENT_DIR", "~/.pi/agent") }

// projectName returns pi's folder name for a working directory: "/home/ada" gives "--home-ada--".
func projectName(folder string) string {
	return "--" + strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimLeft(folder, `/\`)) + "--"
}

// find looks in pi's usual folders, and in those that the user has configured for all sessions or for a project.
func find(_ context.Context, near []string) []store.Source {
	found, seen := store.Files(filepath.Join(home(), "sessions"), 1), make(map[string]bool)
	for i := range found {
		s, project := &found[i], filepath.Base(filepath.Dir(found[i].Path))
		if s.Peek("session.id", "cwd"); strings.HasPrefix(project, "--") {
			s.RanIn = func(folder string) bool { return project == projectName(folder) }
		}
		seen[filepath.Dir(s.Path)] = true
	}
	add := func(folder, project string, isLocal bool) {
		if folder = store.Expand(folder); folder != "" && !filepath.IsAbs(folder) {
			folder, isLocal = filepath.Join(project, folder), true
		}
		if folder = filepath.Clean(folder); folder == "." || seen[folder] {
			return
		}
		seen[folder] = true
		for _, s := range store.Files(folder, 0) {
			s.Peek("session.id", "cwd")
			s.IsLocal = isLocal
			found = append(found, s)
		}
	}
	for _, project := range near {
		add(os.Getenv("PI_CODING_AGENT_SESSION_DIR"), project, false)
		add(sessionDir(home()), project, false)
		add(sessionDir(filepath.Join(project, ".pi")), project, true)
	}
	return found
}

// sessionDir returns that setting of the settings.json in a folder, or "".
func sessionDir(folder string) string {
	settings, _ := os.ReadFile(filepath.Join(folder, "settings.json"))
	return rawjson.Member(bytes.TrimSpace(jsonstring.TrimBOM(settings)), "sessionDir").String()
}

// copyPath puts the copy beside its original, since pi resumes a file wherever it is.
func copyPath(original, _, id string) string {
	stamp := strings.ReplaceAll(time.Now().UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-")
	return filepath.Join(filepath.Dir(original), stamp+"_"+id+".jsonl")
}

func (t *tree) Summary() store.Summary {
	s := t.summary
	if failures := t.failures(); len(failures) > 0 {
		s.Failure, s.Failures = t.Seek(failures[0]).Text("message.errorMessage"), len(failures)
	}
	return s
}

// failures returns the turns that failed after the last reply and the last compaction, the latest first.
func (t *tree) failures() (entries []int32) {
	for _, entry := range slices.Backward(t.context[t.compacted:]) {
		switch line := t.Seek(entry); {
		case !line.Is("message.role", "assistant"):
		case line.Is("message.stopReason", "error"):
			entries = append(entries, entry)
		case !line.Is("message.stopReason", "aborted") || !line.Get("message.content").Empty():
			return entries
		}
	}
	return entries
}
