package pi

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var agent = store.Agent{
	Name: "pi", Find: find, NewID: store.OrderedID, CopyPath: copyPath,
	Resume: func(_, path string) []string { return []string{"pi", "--session", path} },
}

func sessions() string {
	return filepath.Join(store.Home("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions")
}

// ownFolder returns the folder that the user has configured for all sessions, or "".
func ownFolder() string {
	const variable = "PI_CODING_AGENT_SESSION_DIR"
	if os.Getenv(variable) == "" {
		return ""
	}
	return store.Home(variable)
}

// projectName returns pi's folder name for a working directory: "/home/ada" gives "--home-ada--".
func projectName(folder string) string {
	return "--" + strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimLeft(folder, `/\`)) + "--"
}

func find(_ context.Context, folder string) ([]store.Source, error) {
	found, err := store.Files(sessions(), 1, func(path string, isFolder bool) bool {
		return !isFolder || folder == "" || filepath.Base(path) == projectName(folder)
	})
	if own := ownFolder(); own != "" && !store.IsBelow(sessions(), own) {
		isHere := func(path string, _ bool) bool { return store.RanIn(folder, path, "cwd") }
		more, moreErr := store.Files(own, 0, isHere)
		found, err = append(found, more...), errors.Join(err, moreErr)
	}
	return found, err
}

// copyPath puts the copy beside its original, since pi resumes a file wherever it is.
func copyPath(original, id string, now time.Time) string {
	stamp := strings.ReplaceAll(now.UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-")
	return filepath.Join(filepath.Dir(original), stamp+"_"+id+".jsonl")
}

// observe takes the session's id, folder and title from the records that have them.
func (t *tree) observe(r *store.Record) {
	switch string(r.Word(r.Root, "type")) {
	case "session":
		t.summary.ID, t.summary.Folder = r.Field("id").String(), r.Field("cwd").String()
	case "session_info":
		t.summary.Title = r.Field("name").String()
	}
}

func (t *tree) Summary() store.Summary {
	s := t.summary
	if failures := t.failures(); len(failures) > 0 {
		s.Failure = t.Seek(failures[0]).Field("message.errorMessage").String()
	}
	return s
}

// failures returns the turns that failed after the last reply and the last compaction, the latest first.
func (t *tree) failures() (entries []int32) {
	for _, entry := range slices.Backward(t.context[t.compacted:]) {
		switch line := t.Seek(entry); {
		case !line.Field("message.role").Is("assistant"):
		case line.Field("message.stopReason").Is("error"):
			entries = append(entries, entry)
		case !line.Field("message.stopReason").Is("aborted") || !line.Field("message.content").Empty():
			return entries
		}
	}
	return entries
}
