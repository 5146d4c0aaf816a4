package claude

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var agent = store.Agent{
	Name: "claude", Find: find, CopyPath: copyPath, Belongings: belongings,
	NewID:  uuid.NewString,
	Resume: func(id, _ string) []string { return []string{"claude", "--resume", id} },
}

func home() string { return store.Home("CLAUDE_CONFIG_DIR", "~/.claude") }

func projects() string { return filepath.Join(home(), "projects") }

// longestName is the length at which Claude Code truncates a project's name and appends a hash.
const longestName = 200

// projectName returns Claude Code's folder name for a working directory: "/home/ada" gives "-home-ada". Each UTF-16
// code unit that is not an ASCII letter or digit becomes a dash.
func projectName(folder string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(folder)) {
		if unit > unicode.MaxASCII || !unicode.IsLetter(rune(unit)) && !unicode.IsDigit(rune(unit)) {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return string(name)
}

func find(context.Context, []string) (found []store.Source) {
	for _, s := range store.Files(projects(), 1) {
		if project := filepath.Base(filepath.Dir(s.Path)); s.Err == nil {
			s.RanIn = func(folder string) bool { return ranIn(store.Source{Path: s.Path}, project, folder) }
		}
		if !strings.HasPrefix(s.ID, "agent-") { // those belong to subagents, and cannot be resumed
			found = append(found, s)
		}
	}
	return found
}

// ranIn goes by the name of the session's project. Only if that fits does it read the file, to tell apart folders that
// have the same name, as "/a/b" and "/a-b" have.
func ranIn(s store.Source, project, folder string) bool {
	name := projectName(folder)
	if project != name && (len(name) <= longestName || !strings.HasPrefix(project, name[:longestName])) {
		return false
	}
	s.Peek("sessionId", "cwd")
	return s.Folder == folder || projectName(s.Folder) != name
}

// copyPath puts the copy beside its original or, if that is outside Claude Code's projects, in the folder's project.
func copyPath(original, folder, id string) string {
	if store.IsBelow(projects(), original) {
		return filepath.Join(filepath.Dir(original), id+".jsonl")
	}
	return filepath.Join(projects(), projectName(folder), id+".jsonl")
}

// belongings starts with the folder for subagents and long tool output. Older versions keep the task list in todos.
func belongings(path, id string) []string {
	paths := []string{filepath.Join(filepath.Dir(path), id), filepath.Join(home(), "todos", id+"-agent-"+id+".json")}
	for _, folder := range []string{"tasks", "file-history", "session-env", "image-cache"} {
		paths = append(paths, filepath.Join(home(), folder, id))
	}
	return paths
}

// observe takes the session's id, folder, title and request shapes from the records that have them.
func (t *transcript) observe(r *store.Record, kind []byte) {
	switch string(kind) {
	case "api-request":
		t.requests[store.Hash(r.Get("id"))] = store.Hash(r.Get("shapeHash"))
	case "api-request-shape":
		t.shapes[store.Hash(r.Get("shapeHash"))], t.latestShape = r.Entry, r.Entry
	case "custom-title":
		t.customTitle = r.Text("customTitle")
	case "ai-title", "summary":
		t.summary.Title = r.Text("aiTitle|summary")
	case "user":
		// Take the last id: a resumed session starts with the records of the session that it came from.
		if id := r.Get("sessionId"); !id.Is(t.summary.ID) && id.IsString() {
			t.summary.ID, t.summary.Folder = id.String(), r.Text("cwd")
		}
	}
}

func (t *transcript) Summary() store.Summary {
	s := t.summary
	s.Title = cmp.Or(t.customTitle, s.Title)
	if name, ok := strings.CutSuffix(filepath.Base(t.Path), ".jsonl"); ok {
		s.ID = name // Claude Code goes by the file's name alone
	}
	failures := t.failures()
	if s.Failures = len(failures); s.Failures == 0 {
		return s
	}
	line := t.Seek(failures[0])
	s.Status = int(line.Int("apiErrorStatus"))
	s.Failure = strings.TrimSpace(strings.Join(append(store.Texts(line, contentPath), line.Text("errorDetails")), " "))
	// Claude Code may refuse a history by itself, by the usage of its last reply. It then states no limit, but it knows
	// only two, and a history that has not come near the larger was refused for the smaller.
	for _, kind := range []string{"input", "output", "cache_read_input", "cache_creation_input"} {
		s.Tokens += int(t.Seek(t.replyStart[0]).Int("message.usage." + kind + "_tokens"))
	}
	if s.Window = 200_000; s.Tokens > 900_000 {
		s.Window = 1_000_000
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
		if t.Entries.At(i).Kind == silent && t.Seek(i).Is("isApiErrorMessage", "true") {
			entries = append(entries, i)
		}
		i = t.Entries.At(i).Parent
	}
	return entries
}
