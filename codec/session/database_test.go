package session_test

import (
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	_ "github.com/turnwash/turnwash/codec/session/sqlite"
)

// scratchHome gives every agent an empty home.
func scratchHome(t *testing.T) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range strings.Fields(`CLAUDE_CONFIG_DIR CODEX_HOME CODEX_SQLITE_HOME GEMINI_CLI_HOME XDG_DATA_HOME OPENCODE_DB
		PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR OPENCLAW_STATE_DIR`) {
		t.Setenv(name, "")
	}
	return home
}

// A database is the agent's own connection.
type database struct {
	*sql.DB
	t    *testing.T
	path string
}

func create(t *testing.T, path, schema string) database {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	d := database{db, t, path}
	d.run("PRAGMA journal_mode = WAL;" + schema)
	return d
}

func (d database) run(statement string, args ...any) {
	d.t.Helper()
	_, err := d.Exec(statement, args...)
	require.NoError(d.t, err)
}

const (
	opencodePath   = ".local/share/opencode/opencode.db"
	opencodeSchema = `CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
		CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, session_id, data);`
	opencode2Schema = `CREATE TABLE session_v2 (id, parent_id, directory, title, model, time_updated);
		CREATE TABLE session_message (id, session_id, type, seq, data); CREATE TABLE session_part (message_id, ordinal, data);
		CREATE TABLE blob (hash, mime, data);`
)

func (d database) addSession(id string, texts ...string) {
	d.run(`INSERT INTO session VALUES (?, NULL, '/shop', 'A title', 1, 1772442004000)`, id)
	d.run(`INSERT INTO message VALUES (?, ?, 1, '{"role":"user"}')`, "msg_"+id, id)
	for i, said := range slices.Backward(texts) {
		d.run(`INSERT INTO part VALUES (?, ?, ?, ?)`, fmt.Sprint("prt_", id, i), "msg_"+id, id, text(said))
	}
}

func content(t *testing.T, stored session.Stored) string {
	t.Helper()
	file, err := stored.Open(t.Context())
	require.NoError(t, err)
	defer file.Close()
	data, err := io.ReadAll(file)
	require.NoError(t, err)
	return string(data)
}

func find(t *testing.T, folder string) []session.Stored {
	t.Helper()
	found, err := session.Find(t.Context(), folder)
	require.NoError(t, err)
	return found
}

func TestADatabaseShowsWhatIsCommitted(t *testing.T) {
	home := scratchHome(t)
	db := create(t, filepath.Join(home, "elsewhere", "real #1.db"), opencodeSchema)
	link := filepath.Join(home, opencodePath)
	require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
	if os.Symlink(db.path, link) != nil {
		t.Skip("there are no symbolic links")
	}
	db.addSession("ses_1", "a", "b")
	db.run(`INSERT INTO session VALUES ('ses_child', 'ses_1', '/shop', '', 1, 1); PRAGMA cache_size = 1; BEGIN`)
	db.addSession("ses_uncommitted", strings.Repeat("x", 1<<20))

	found := find(t, "/shop")
	require.Len(t, found, 1)
	assert.Equal(t, time.UnixMilli(1772442004000), found[0].Modified)
	assert.Equal(t, "user: a b", history(t, content(t, found[0])))
	assert.Empty(t, find(t, "/other"))

	db.run(`ROLLBACK; DELETE FROM session`)
	_, err := found[0].Open(t.Context())
	require.EqualError(t, err, "opencode no longer has the session")
}

func TestReadingAnIdleDatabaseLeavesNothingBehind(t *testing.T) {
	db, temp := create(t, filepath.Join(scratchHome(t), opencodePath), opencodeSchema), t.TempDir()
	db.addSession("ses_1", "a")
	require.NoError(t, db.Close())
	t.Setenv("TMPDIR", temp)
	file, err := find(t, "")[0].Open(t.Context())
	require.NoError(t, err)
	defer file.Close()
	for folder, files := range map[string]int{temp: 0, filepath.Dir(db.path): 1} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, entries, files)
	}
}

func TestAnUnknownStoreIsListed(t *testing.T) {
	for name, c := range map[string]struct{ path, schema, cause string }{
		"other tables":   {opencodePath, `CREATE TABLE chats (id)`, "does not know"},
		"a later table":  {opencodePath, opencodeSchema + `CREATE TABLE session_v3 (id)`, "does not know"},
		"other columns":  {opencodePath, `CREATE TABLE session (key)`, "no such column"},
		"not a database": {opencodePath, "", "not a database"},
		"no database":    {".local/share/opencode/storage/session/x", "", "upgrade"},
		"a rollout":      {".codex/sessions/2026/01/05/rollout-2026-01-05T10-00-00-a.jsonl.gz", "", "no session header"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(scratchHome(t), c.path)
			if c.schema != "" {
				require.NoError(t, create(t, path, c.schema).Close())
			} else {
				require.NoError(t, store.WriteFile(path, strings.NewReader(strings.Repeat("\x1f\x8b?", 99))))
			}
			found := find(t, "/any")
			require.Len(t, found, 1)
			file, err := found[0].Open(t.Context())
			if err == nil {
				defer file.Close()
				_, err = session.Open(t.Context(), file, 0)
			}
			require.ErrorContains(t, err, c.cause)
		})
	}
}

func TestOpencode2InItsDatabase(t *testing.T) {
	db := create(t, filepath.Join(scratchHome(t), opencodePath), opencodeSchema+opencode2Schema)
	db.addSession("ses_1", "frozen")
	db.run(`INSERT INTO session_v2 VALUES ('ses_1', NULL, '/shop', 't', '{"id":"claude-sonnet-4-6","providerID":"anthropic"}', 1772442005000);
		INSERT INTO blob VALUES ('ab12', 'image/png', x'000000');
		INSERT INTO session_message VALUES ('msg_2', 'ses_1', 'assistant', 2, '{"content":[]}'),
			('msg_1', 'ses_1', 'user', 1, '{"text":"q","files":[{"uri":"media:ab12","mime":"image/png"}]}'),
			('msg_3', 'ses_1', 'assistant', 3, '{"content":[{"type":"text","text":"r"}]}');
		INSERT INTO session_part VALUES ('msg_2', 0, '{"type":"tool","id":"1","name":"read","state":{"status":"completed","input":{},` +
		`"content":[{"type":"file","uri":"media:ab12","mime":"image/png"}]}}')`)
	found := find(t, "/shop")
	require.Len(t, found, 1)
	assert.Equal(t, "user: q image(AAAA) | assistant: call(1) | result 1: image(AAAA) | assistant: r",
		mustIndex(t, opencode.Format2, content(t, found[0])).String())
}

func TestOpenClawInItsDatabase(t *testing.T) {
	db := create(t, filepath.Join(scratchHome(t), ".openclaw/agents/main/agent/openclaw-agent.sqlite"),
		`CREATE TABLE transcript_events (session_id, seq, event_json, created_at, event_zstd);
		CREATE TABLE session_transcript_cold_archives (session_id, archived_at);
		INSERT INTO session_transcript_cold_archives VALUES ('cold', 0)`)
	sample := strings.Replace(readSample(t, "session.jsonl"), `"version":3`, `"version":4`, 1)
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for seq, line := range slices.Backward(strings.Split(strings.TrimSpace(sample), "\n")) {
		if seq%2 == 0 {
			db.run(`INSERT INTO transcript_events VALUES ('warm', ?, ?, 1, NULL)`, seq, line)
		} else {
			db.run(`INSERT INTO transcript_events VALUES ('warm', ?, NULL, 1, ?)`, seq, encoder.EncodeAll([]byte(line), nil))
		}
	}
	for _, name := range []string{"warm", "wa", db.path + "#warm", db.path} {
		found, err := session.Lookup(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, sample, content(t, found[0]), name)
	}
	s, err := session.Open(t.Context(), strings.NewReader(sample), 0)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	found, err := session.Lookup(t.Context(), "cold")
	require.NoError(t, err)
	_, err = found[0].Open(t.Context())
	require.ErrorContains(t, err, "cold storage")
	assert.Empty(t, find(t, ""))
}

func TestAnOpencodeCopyGetsTheTodosAndSubagents(t *testing.T) {
	db := create(t, filepath.Join(scratchHome(t), opencodePath), opencodeSchema+`CREATE TABLE todo (session_id, content);
		INSERT INTO todo VALUES ('old', 'a'), ('other', 'b'), ('child', 'c');
		INSERT INTO session (id, parent_id) VALUES ('old', NULL), ('child', 'old'), ('grandchild', 'child');
		INSERT INTO message VALUES ('m', 'old', 1, '{}'), ('n', 'child', 1, '{"parentID":"p"}')`)
	require.NoError(t, opencode.Format.Agent.Register(t.Context(), store.Handover{From: "old", To: "new"}))
	for query, want := range map[string]string{
		`session_id || ':' || content FROM todo WHERE rowid > 3`:       "new:a,child_new:c",
		`id || '<' || parent_id FROM session WHERE rowid > 3`:          "child_new<new,grandchild_new<child_new",
		`id || ' ' || session_id || data FROM message WHERE rowid > 2`: `n_new child_new{"parentID":"p_new"}`,
	} {
		var got string
		require.NoError(t, db.QueryRow(`WITH t(v) AS (SELECT `+query+`) SELECT group_concat(v) FROM t`).Scan(&got))
		assert.Equal(t, want, got)
	}
}
