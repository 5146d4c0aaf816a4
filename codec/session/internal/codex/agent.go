package codex

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var agent = store.Agent{
	Name: "codex", Find: find, NewID: store.OrderedID, CopyPath: copyPath,
	Resume: func(id, _ string) []string { return []string{"codex", "resume", id} },
}

func sessions() string { return filepath.Join(store.Home("CODEX_HOME", ".codex"), "sessions") }

func find(_ context.Context, folder string) ([]store.Source, error) {
	const yearMonthDay = 3
	return store.Files(sessions(), yearMonthDay, func(path string, isFolder bool) bool {
		isRollout := strings.HasPrefix(filepath.Base(path), "rollout-")
		return isFolder || isRollout && store.RanIn(folder, path, "payload.cwd")
	})
}

func copyPath(_, id string, now time.Time) string {
	name := "rollout-" + now.Format("2006-01-02T15-04-05") + "-" + id + ".jsonl"
	return filepath.Join(sessions(), filepath.FromSlash(now.Format("2006/01/02")), name)
}

// observe takes the latest error and the title from the events that have them.
func (r *rollout) observe(event *store.Record) {
	if failure := failureIn(event.Field("payload.type"), event.Field); failure != nil {
		r.failure, r.failedAfter = append(r.failure[:0], failure...), r.Entries.Len()
	} else if name := event.Field("payload.thread_name"); name.IsString() {
		r.title = name.String()
	}
}

// failureIn returns the error that an event of this type holds, or nil.
func failureIn(kind chain.Value, field func(path string) chain.Value) chain.Value {
	if kind.Is("error") {
		return field("payload")
	}
	endsTurn := kind.Is("task_complete") || kind.Is("turn_complete")
	if failure := field("payload.error"); endsTurn && failure.IsObject() {
		return failure
	}
	return nil
}

// codexWording matches Codex's own error messages. For a 400, Codex stores only the response body, without the
// status. So an error that does not match is taken for a 400.
var codexWording = store.LazyRegexp(`(?i)unexpected status|last status|stream disconnected|connection|` +
	`error sending|timed out|interrupt|log ?in|sign in|high demand`)

func (r *rollout) Summary() store.Summary {
	s := store.Summary{Title: r.title, Unresumable: r.unresumable()}
	s.ID, s.Folder = r.field(r.meta, "id").String(), r.field(r.meta, "cwd").String()
	if r.failure == nil || r.lastReply() >= r.failedAfter {
		return s
	}
	s.Failure = rawjson.Member(r.failure, "message").String()
	switch code := rawjson.Member(r.failure, "codex_error_info"); {
	case code.Is("context_window_exceeded"):
		s.Status, s.Failure = 400, string(rawjson.Fill(`{"code":%s,"message":%s}`, code, chain.Quote(s.Failure)))
	case (!code.Exists() || code.Is("other") || code.Is("bad_request")) && !codexWording().MatchString(s.Failure):
		s.Status = 400
	}
	return s
}

func (r *rollout) unresumable() string {
	switch {
	case r.meta == store.None:
		return "its header is lost"
	case r.BOM > 0:
		return "it starts with a byte order mark"
	case r.numbered && !r.lastNumbered:
		return "its last line has no number"
	}
	return ""
}

// lastReply returns the last entry that is an item of the model or a compaction, or store.None.
func (r *rollout) lastReply() int32 {
	for entry := r.Entries.Len() - 1; entry > store.None; entry-- {
		if whose := side(r.Entries.At(entry).Kind); whose == model || whose == compaction {
			return entry
		}
	}
	return store.None
}
