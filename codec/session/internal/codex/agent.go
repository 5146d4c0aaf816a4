package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

var agent = store.Agent{
	Name: "codex", Find: find, NewID: store.OrderedID, CopyPath: copyPath, Register: register,
	Resume: func(id, _ string) []string { return []string{"codex", "resume", id} },
}

func home() string { return store.Home("CODEX_HOME", "~/.codex") }

func sessions() string { return filepath.Join(home(), "sessions") }

// namesPath returns the file that has a line for each name that a thread was given.
func namesPath() string { return filepath.Join(home(), "session_index.jsonl") }

const yearMonthDay = 3

// rolloutName matches the name of a file, with the id of its thread. A thread that is reverted goes on in a file with a
// second id.
const rolloutName = lazyregexp.Regexp(`^rollout-[\dT-]{19}-([^_.]+)(?:_([^.]+))?\.jsonl(?:\.zst)?$`)

func find(context.Context, []string) []store.Source {
	titles, latest := make(map[string]string), make(map[string]string)
	names, _ := os.ReadFile(namesPath())
	for line := range bytes.Lines(names) {
		titles[rawjson.Member(line, "id").String()] = rawjson.Member(line, "thread_name").String()
	}
	found, revisions := store.Files(sessions(), yearMonthDay), make(map[string]string)
	for i := range found {
		s := &found[i]
		if name := rolloutName.Compiled().FindStringSubmatch(filepath.Base(s.Path)); name != nil {
			s.ID, revisions[s.Path], latest[name[1]] = name[1], name[2], max(latest[name[1]], name[2])
		}
		s.Peek("session_meta.id", "cwd")
		s.Title = titles[s.ID]
	}
	return slices.DeleteFunc(found, func(s store.Source) bool {
		plain, isCompressed := strings.CutSuffix(s.Path, ".zst")
		return revisions[s.Path] < latest[s.ID] || isCompressed && store.Exists(plain)
	})
}

func copyPath(_, _, id string) string {
	now := time.Now()
	name := "rollout-" + now.Format("2006-01-02T15-04-05") + "-" + id + ".jsonl"
	return filepath.Join(sessions(), filepath.FromSlash(now.Format("2006/01/02")), name)
}

// register names the copy, and enters it in the databases from which Codex takes its picker, its last thread and a
// thread's goal.
func register(ctx context.Context, h store.Handover) error {
	now := time.Now()
	names, err := os.OpenFile(namesPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = names.Write(rawjson.Fill(`{"id":%s,"thread_name":%s,"updated_at":%s}`+"\n",
			chain.Quote(h.To), chain.Quote(h.Title), chain.Quote(now.UTC().Format(time.RFC3339Nano))))
		err = errors.Join(err, names.Close())
	}
	if err != nil {
		err = fmt.Errorf("its name: %w", err)
	}
	set := map[string]string{"id": ":to", "thread_id": ":to", "rollout_path": ":path", "name": ":title"}
	set["archived"], set["archived_at"] = "0", "NULL"
	for _, column := range []string{"created_at", "updated_at", "recency_at"} {
		set[column], set[column+"_ms"] = fmt.Sprint(now.Unix()), fmt.Sprint(now.UnixMilli())
	}
	folder := cmp.Or(os.Getenv("CODEX_SQLITE_HOME"), home())
	states, _ := fs.Glob(os.DirFS(folder), "state_*.sqlite")
	goals, _ := fs.Glob(os.DirFS(folder), "goals_*.sqlite")
	for _, name := range append(states, goals...) {
		path := filepath.Join(folder, name)
		err = errors.Join(err, h.CloneRows(ctx, path, "threads", "id = :from", set),
			h.CloneRows(ctx, path, "thread_dynamic_tools", "thread_id = :from", set),
			h.CloneRows(ctx, path, "thread_goals", "thread_id = :from", set))
	}
	return err
}

// addEvent applies a rollback, and takes the latest error, the title and the size of the context from their events.
func (r *rollout) addEvent(event rawjson.Object) {
	switch kind := event.Get("type").Bytes(); {
	case string(kind) == "thread_rolled_back":
		r.rollBack(event.Int("num_turns"))
	case string(kind) == "token_count":
		r.window = cmp.Or(int(event.Int("info.model_context_window")), r.window)
	case failureIn(event) != nil:
		if r.failedAt != r.Entries.Len() { // two events may tell of one error
			r.failures++
		}
		r.failure, r.failedAt = append(r.failure[:0], failureIn(event)...), r.Entries.Len()
	case event.Get("thread_name").IsString():
		r.title = event.Text("thread_name")
	}
}

// failureIn returns the error that an event holds, or nil.
func failureIn(event rawjson.Object) chain.Value {
	switch kind := event.Get("type"); {
	case kind.Is("error"):
		return event.JSON
	case (kind.Is("task_complete") || kind.Is("turn_complete")) && event.Get("error").IsObject():
		return event.Get("error")
	}
	return nil
}

// codexWording matches Codex's own error messages. For a 400, Codex stores only the response body, without the
// status. So an error that does not match is taken for a 400.
const codexWording = lazyregexp.Regexp(`(?i)unexpected status|last status|stream disconnected|connection|` +
	`error sending|timed out|interrupt|log ?in|sign in|high demand`)

func (r *rollout) Summary() store.Summary {
	s := store.Summary{Title: r.title, Unresumable: r.unresumable(), Window: r.window}
	s.HasItemIDs, s.IsSealed = r.hasItemIDs, r.isSealed
	s.ID, s.Folder = r.payload(r.meta).Text("id"), r.payload(r.meta).Text("cwd")
	if s.Failures = r.failures; s.Failures == 0 {
		return s
	}
	s.Failure = rawjson.Member(r.failure, "message").String()
	switch code := rawjson.Member(r.failure, "codex_error_info"); {
	case code.Is("context_window_exceeded"):
		s.Status, s.Failure = 400, string(rawjson.Fill(`{"code":%s,"message":%s}`, code, chain.Quote(s.Failure)))
	case (!code.Exists() || code.Is("other") || code.Is("bad_request")) && !codexWording.MatchString(s.Failure):
		s.Status = 400
	}
	return s
}

func (r *rollout) unresumable() string {
	switch {
	case r.meta == store.None:
		return "its header is lost"
	case r.lacksBase:
		return "the file with its first part is missing"
	case r.BOM > 0:
		return "it starts with a byte order mark"
	case r.numbered && !r.lastNumbered:
		return "its last line has no number"
	}
	return ""
}
