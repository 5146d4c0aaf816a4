package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/opencode/sqlite"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// databasePath returns the path of opencode's database. opencode uses the XDG layout on every operating system.
func databasePath() string {
	name := cmp.Or(os.Getenv("OPENCODE_DB"), "opencode.db")
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(store.Home("XDG_DATA_HOME", ".local", "share"), "opencode", name)
}

// find lists the sessions in opencode's database, except those of subagents. It and exportSession read only the tables
// session, message and part. They read the file directly, because opencode's own commands take seconds for each session
// and write to its files.
func find(ctx context.Context, folder string) ([]store.Source, error) {
	path := databasePath()
	db, variants := sqlite.New(path), store.PathVariants(folder)
	var sources []store.Source
	err := db.View(ctx, func(tx *sqlite.Tx) error {
		sources = nil
		return tx.Scan("session", func(row sqlite.Row) {
			here := func(path string) bool { return store.SamePath(string(row["directory"]), path) }
			if row["parent_id"] != nil || folder != "" && !slices.ContainsFunc(variants, here) {
				return
			}
			id := string(row["id"])
			sources = append(sources, store.Source{
				ID: id, Modified: time.UnixMilli(integer(row["time_updated"])),
				Export: func(ctx context.Context, w io.Writer) error { return exportSession(ctx, db, id, w) },
			})
		})
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sources, nil
}

func integer(column []byte) int64 {
	n, _ := strconv.ParseInt(string(column), 10, 64)
	return n
}

// exportSession writes what `opencode export` prints.
func exportSession(ctx context.Context, db *sqlite.DB, id string, w io.Writer) error {
	var sessions, messages, parts []sqlite.Row
	err := db.View(ctx, func(tx *sqlite.Tx) error {
		var failures [3]error
		sessions, failures[0] = tx.Select("session", "id", id)
		messages, failures[1] = tx.Select("message", "session_id", id)
		parts, failures[2] = tx.Select("part", "session_id", id)
		return cmp.Or(failures[:]...)
	})
	if err != nil {
		return fmt.Errorf("opencode's database: %w", err)
	}
	if len(sessions) == 0 {
		return errors.New("opencode no longer has the session")
	}
	byID := func(a, b sqlite.Row) int { return slices.Compare(a["id"], b["id"]) }
	slices.SortFunc(parts, byID)
	slices.SortFunc(messages, func(a, b sqlite.Row) int {
		return cmp.Or(cmp.Compare(integer(a["time_created"]), integer(b["time_created"])), byID(a, b))
	})
	partsOf := make(map[string][]sqlite.Row)
	for _, part := range parts {
		partsOf[string(part["message_id"])] = append(partsOf[string(part["message_id"])], part)
	}

	// Write each message on one line. The rows' JSON is copied unchecked, since reading the export finds any damage.
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `{"info":%s,"messages":[`, []byte(sessionInfo(sessions[0]).JSON))
	for i, m := range messages {
		fmt.Fprintf(out, "%s\n{\"info\":", comma(i))
		writeRow(out, m)
		fmt.Fprint(out, `,"parts":[`)
		for i, part := range partsOf[string(m["id"])] {
			fmt.Fprint(out, comma(i))
			writeRow(out, part)
		}
		fmt.Fprint(out, "]}")
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}

// comma returns what precedes an element of a list.
func comma(index int) string { return ","[:min(index, 1)] }

// writeRow writes the data of a message or a part, with the ids that are in its columns.
func writeRow(out *bufio.Writer, row sqlite.Row) {
	if data := bytes.TrimSuffix(row["data"], []byte("}")); len(data) > len("{") {
		_, _ = out.Write(data) // Flush reports a failure
		fmt.Fprint(out, ",")
	} else {
		fmt.Fprint(out, "{")
	}
	fmt.Fprintf(out, `"id":%s,"sessionID":%s`, []byte(quoted(row["id"])), []byte(quoted(row["session_id"])))
	if message := row["message_id"]; message != nil {
		fmt.Fprintf(out, `,"messageID":%s`, []byte(quoted(message)))
	}
	fmt.Fprint(out, "}")
}

func quoted(column []byte) chain.Value { return chain.Quote(string(column)) }

// infoColumns maps each column of the table session to its path in the exported info. If text is set, the column holds
// plain text, which must be quoted. The other columns hold numbers or JSON.
var infoColumns = []struct {
	column, path string
	text         bool
}{
	{"id", "id", true}, {"slug", "slug", true}, {"project_id", "projectID", true},
	{"workspace_id", "workspaceID", true}, {"directory", "directory", true}, {"path", "path", true},
	{"title", "title", true}, {"agent", "agent", true}, {"model", "model", false}, {"version", "version", true},
	{"summary_additions", "summary.additions", false}, {"summary_deletions", "summary.deletions", false},
	{"summary_files", "summary.files", false}, {"summary_diffs", "summary.diffs", false},
	{"cost", "cost", false}, {"tokens_input", "tokens.input", false}, {"tokens_output", "tokens.output", false},
	{"tokens_reasoning", "tokens.reasoning", false},
	{"tokens_cache_read", "tokens.cache.read", false}, {"tokens_cache_write", "tokens.cache.write", false},
	{"metadata", "metadata", false}, {"revert", "revert", false}, {"permission", "permission", false},
	{"time_created", "time.created", false}, {"time_updated", "time.updated", false},
	{"time_compacting", "time.compacting", false}, {"time_archived", "time.archived", false},
}

func sessionInfo(row sqlite.Row) rawjson.Object {
	var info rawjson.Object
	for _, c := range infoColumns {
		switch value := row[c.column]; {
		case value == nil:
		case c.text:
			info = info.With(c.path, quoted(value))
		case json.Valid(value) && chain.Value(value).Exists():
			info = info.With(c.path, value)
		}
	}
	return info
}
