package claude

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var agent = store.Agent{
	Name: "claude", Find: find, CopyPath: copyPath,
	NewID:  uuid.NewString,
	Resume: func(id, _ string) []string { return []string{"claude", "--resume", id} },
}

func projects() string { return filepath.Join(store.Home("CLAUDE_CONFIG_DIR", ".claude"), "projects") }

// longestName is the length at which Claude Code truncates a project's name and appends a hash.
const longestName = 200

var notInName = store.LazyRegexp(`[^a-zA-Z0-9]`)

// projectName returns Claude Code's folder name for a working directory: "/home/ada" gives "-home-ada". Each UTF-16
// code unit that is not an ASCII letter or digit becomes a dash.
func projectName(folder string) string {
	return notInName().ReplaceAllStringFunc(folder, func(other string) string {
		return strings.Repeat("-", len(utf16.Encode([]rune(other))))
	})
}

// isFromOtherFolder reports whether a session ran in a different folder with the same project name, as "/a/b" and
// "/a-b" have.
func isFromOtherFolder(folder, file string) bool {
	if folder == "" {
		return false
	}
	stated, err := store.FolderOf(file, "cwd")
	return err == nil && stated != folder && projectName(stated) == projectName(folder)
}

func find(_ context.Context, folder string) ([]store.Source, error) {
	project := projectName(folder)
	return store.Files(projects(), 1, func(path string, isFolder bool) bool {
		name := filepath.Base(path)
		if !isFolder {
			// Files named agent-* belong to subagents, and cannot be resumed.
			return !strings.HasPrefix(name, "agent-") && !isFromOtherFolder(folder, path)
		}
		return folder == "" || name == project ||
			len(project) > longestName && strings.HasPrefix(name, project[:longestName])
	})
}

// copyPath puts the copy beside its original. If the original is outside Claude Code's projects, the copy goes to the
// project of the current directory, where Claude Code will find it.
func copyPath(original, id string, _ time.Time) string {
	project := filepath.Dir(original)
	if !store.IsBelow(projects(), original) {
		folder, _ := os.Getwd()
		project = filepath.Join(projects(), projectName(folder))
	}
	return filepath.Join(project, id+".jsonl")
}

// observe takes the session's id, folder and title from the records that have them.
func (t *transcript) observe(r *store.Record, kind []byte) {
	switch string(kind) {
	case "custom-title":
		t.customTitle = r.Field("customTitle").String()
	case "ai-title", "summary":
		t.summary.Title = r.Field("aiTitle|summary").String()
	case "user":
		// Take the last id: a resumed session starts with the records of the session that it came from.
		if id := r.Field("sessionId"); !id.Is(t.summary.ID) && id.IsString() {
			t.summary.ID, t.summary.Folder = id.String(), r.Field("cwd").String()
		}
	}
}

func (t *transcript) Summary() store.Summary {
	s := t.summary
	s.Title = cmp.Or(t.customTitle, s.Title)
	if failures := t.failures(); len(failures) > 0 {
		line := t.Seek(failures[0])
		s.Status, _ = strconv.Atoi(line.Field("apiErrorStatus").String())
		s.Failure = line.Field("message.content").String()
		if len(t.blocks()) > 0 {
			s.Failure = line.Member(t.blocks()[0], "text").String()
		}
	}
	return s
}

// failures returns the API errors at the end of the active branch, latest first. It stops at the last reply, or where
// Claude Code cured an error by removing attachments.
func (t *transcript) failures() (entries []int32) {
	i := t.newest()
	for range t.Entries.Len() { // the bound ends the loop if the parents form a cycle
		if i == none || i == t.mediaRemoved || t.Entries.At(i).Kind == reply {
			break
		}
		if t.Entries.At(i).Kind == silent && t.Seek(i).Field("isApiErrorMessage").Is("true") {
			entries = append(entries, i)
		}
		i = t.Entries.At(i).Parent
	}
	return entries
}
