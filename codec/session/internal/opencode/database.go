package opencode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// databasePath returns the path of opencode's database. opencode uses the XDG layout on every operating system.
func databasePath() string {
	name := cmp.Or(os.Getenv("OPENCODE_DB"), "opencode.db")
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(store.Home("XDG_DATA_HOME", "~/.local/share"), "opencode", name)
}

// A schema says where one version of opencode has its sessions, and which of its commands imports one. The query gives
// a session's messages as they are exported. The tables in lists have what an export leaves out, and those in others
// the rest of a session.
type schema struct{ importer, table, lists, others, query string }

var schemas = []schema{{importer: "import", table: "session", lists: "todo", others: "message part", query: `
	SELECT json_object('info', json_set(m.data, '$.id', m.id, '$.sessionID', m.session_id), 'parts', json((
		SELECT json_group_array(
			json_set(p.data, '$.id', p.id, '$.sessionID', p.session_id, '$.messageID', m.id) ORDER BY p.id)
		FROM part p WHERE p.message_id = m.id))) AS message
	FROM message m WHERE m.session_id = ? ORDER BY m.time_created, m.id`,
}, {
	importer: "session import --standalone", table: "session_v2", lists: "instruction_entry",
	others: "session_message session_part blob_ref instruction_state", query: `
	SELECT json_replace(json_set(m.data, '$.id', m.id, '$.type', m.type), '$.content', json(coalesce((
		SELECT nullif(json_group_array(json(p.data) ORDER BY p.ordinal), '[]')
		FROM session_part p WHERE p.message_id = m.id), m.data -> 'content'))) AS message
	FROM session_message m WHERE m.session_id = ? ORDER BY m.seq`,
}}

// find reads the database directly, because opencode's own commands take seconds for each session and write to its
// files.
func find(ctx context.Context, _ []string) []store.Source {
	path := databasePath()
	if old := filepath.Join(filepath.Dir(path), "storage", "session"); !store.Exists(path) && store.Exists(old) {
		return []store.Source{{Path: old, Err: errors.New("this opencode is older than its database: upgrade it")}}
	} else if !store.Exists(path) {
		return nil
	}
	tables, err := store.Tables(ctx, path)
	found := inDatabase(ctx, path, tables)
	isKnown := len(tables) == 0 || tables["session"] || tables["session_v2"]
	for name := range tables {
		isKnown = isKnown && (name == "session_v2" || !laterTable.MatchString(name))
	}
	if !isKnown {
		err = errors.New("the database has its sessions in tables that this version of turnwash does not know")
	}
	if err != nil {
		found = append(found, store.Source{Path: path, Err: err})
	}
	return found
}

const laterTable = lazyregexp.Regexp(`^session_v\d+$`)

// inDatabase lists the sessions, except those of subagents. If both versions have a session, it takes the one that was
// updated last.
func inDatabase(ctx context.Context, path string, tables map[string]bool) (found []store.Source) {
	byID := make(map[string]store.Source)
	for _, s := range schemas {
		if !tables[s.table] {
			continue
		}
		rows, err := store.Query(ctx, path, `SELECT id, directory, time_updated FROM `+s.table+` WHERE parent_id IS NULL`)
		if err != nil {
			found = append(found, store.Source{Path: path, Err: err})
		}
		for _, row := range rows {
			id := string(row["id"])
			source := store.Source{Path: path, ID: id, Folder: string(row["directory"]), Modified: row.Time("time_updated")}
			source.Export = func(ctx context.Context) ([]byte, error) { return s.export(ctx, path, id) }
			if !source.Modified.Before(byID[id].Modified) {
				byID[id] = source
			}
		}
	}
	return slices.AppendSeq(found, maps.Values(byID))
}

// export returns what opencode's own export prints, with each message on one line.
func (s schema) export(ctx context.Context, path, id string) ([]byte, error) {
	sessions, err := store.Query(ctx, path, `SELECT * FROM `+s.table+` WHERE id = ?`, id)
	if len(sessions) == 0 {
		return nil, cmp.Or(err, errors.New("opencode no longer has the session"))
	}
	info := sessionInfo(sessions[0])
	if s.table == "session_v2" {
		info = info.With("location.directory", info.Get("directory")).With("permissions", info.Get("permission"))
	}
	messages, err := store.Query(ctx, path, s.query, id)
	document := rawjson.Fill(`{"info":%s,"messages":[`, info.JSON)
	for _, row := range messages {
		message := row["message"]
		// opencode 2 may keep the bytes of an attachment in another table. A prompt has them as data, a result as a URL.
		for _, match := range blobReference.Compiled().FindAllSubmatch(message, -1) {
			blobs, blobErr := store.Query(ctx, path, `SELECT mime, data FROM blob WHERE hash = ?`, string(match[1]))
			if err = cmp.Or(err, blobErr); len(blobs) > 0 {
				member := `"uri":"data:` + string(blobs[0]["mime"]) + ";base64,"
				if rawjson.Member(message, "type").Is("user") {
					member = `"data":"`
				}
				inline := append(base64.StdEncoding.AppendEncode([]byte(member), blobs[0]["data"]), '"')
				message = bytes.Replace(message, match[0], inline, 1)
			}
		}
		document = append(append(append(document, '\n'), message...), ',')
	}
	return append(bytes.TrimSuffix(document, []byte(",")), "\n]}\n"...), err
}

const blobReference = lazyregexp.Regexp(`"uri":"media:(\w+)"`)

// register gives an imported copy the rows that an export leaves out, and copies of its original's subagents: opencode
// deletes those with their parent, and version 2 continues them only from there.
func (s schema) register(ctx context.Context, h store.Handover) (err error) {
	children := `IN (WITH RECURSIVE family(id) AS (SELECT id FROM ` + s.table + ` WHERE parent_id = :from
		UNION SELECT child.id FROM ` + s.table + ` child JOIN family ON child.parent_id = family.id) SELECT id FROM family)`
	set := map[string]string{
		"share_url": "NULL",
		"data": `json_replace(data, '$.parentID', data ->> 'parentID' || :suffix,
			'$.tail_start_id', data ->> 'tail_start_id' || :suffix,
			'$.metadata.keepID', data ->> '$.metadata.keepID' || :suffix)`,
	}
	for _, id := range []string{"id", "parent_id", "session_id", "message_id", "aggregate_id"} {
		set[id] = fmt.Sprintf("iif(%s = :from, :to, %[1]s || :suffix)", id)
	}
	clone := func(table, where string) { err = cmp.Or(err, h.CloneRows(ctx, databasePath(), table, where, set)) }
	clone(s.lists, "session_id = :from OR session_id "+children)
	for table := range strings.FieldsSeq(s.others) {
		clone(table, "session_id "+children)
	}
	clone("event_sequence", "aggregate_id "+children)
	clone(s.table, "id "+children)
	return err
}

// These are the columns of the table session that an export has in its info. Those in textColumns hold plain text,
// which must be quoted, and the others numbers or JSON.
var (
	textColumns = strings.Fields("id slug project_id workspace_id directory path title agent version")
	jsonColumns = strings.Fields(`model summary_additions summary_deletions summary_files summary_diffs cost tokens_input
		tokens_output tokens_reasoning tokens_cache_read tokens_cache_write metadata revert permission
		time_created time_updated time_compacting time_archived`)
)

// sessionInfo puts project_id into projectID, and tokens_cache_read into tokens.cache.read.
func sessionInfo(row store.Row) (info rawjson.Object) {
	paths := strings.NewReplacer("_id", "ID", "_", ".")
	for _, column := range slices.Concat(textColumns, jsonColumns) {
		if value := row[column]; value != nil && slices.Contains(textColumns, column) {
			info = info.WithText(paths.Replace(column), string(value))
		} else if json.Valid(value) && chain.Value(value).Exists() {
			info = info.With(paths.Replace(column), value)
		}
	}
	return info
}
