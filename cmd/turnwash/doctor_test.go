package main

import (
	"database/sql"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// claudeSessionOf returns a Claude Code session. It adds to each record the ids that link it to the one before.
func claudeSessionOf(records ...string) string {
	file, parent := "", "null"
	for i, members := range records {
		file += fmt.Sprintf(`{"parentUuid":%s,"uuid":"%d",%s}`+"\n", parent, i, members)
		parent = fmt.Sprintf(`"%d"`, i)
	}
	return file
}

func TestRepairAndDoctorAgree(t *testing.T) {
	const (
		asks    = `"type":"user","message":{"content":"hi"}`
		shows   = `"type":"user","message":{"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}`
		answers = `"type":"assistant","message":{"model":"claude-sonnet-4-6","content":"hello"}`
		refused = `"type":"assistant","isApiErrorMessage":true,"message":{"model":"<synthetic>","content":"API Error: 400"}`
		removed = `"apiError":"media_removed",` + refused
	)
	lostResult := strings.Join(strings.SplitAfter(read(t, "../../testdata/session.jsonl"), "\n")[:4], "")
	for name, c := range map[string]struct{ stored, state string }{
		"a result that pi supplies": {lostResult, "sound"},
		"refused":                   {claudeSessionOf(asks, answers, asks, refused), "stuck"},
		"went on":                   {claudeSessionOf(asks, answers, asks, refused, asks, answers), "sound"},
		"a bad image":               {claudeSessionOf(asks, answers, shows), "stuck"},
		"removed the image":         {claudeSessionOf(asks, answers, shows, removed), "sound"},
		"went on after an image":    {claudeSessionOf(shows, answers, asks), "sound"},
	} {
		t.Run(name, func(t *testing.T) {
			home, _ := scratchHome(t)
			path := save(t, filepath.Join(home, ".claude", "projects", "p", "s.jsonl"), c.stored)
			assert.Equal(t, []string{c.state}, slices.Collect(maps.Values(states(t, "--all"))))
			got := turnwash(t, "", "repair", "--dry-run", path)
			assert.Zero(t, got.code)
			assert.Equal(t, c.state == "stuck", strings.Contains(got.stderr, "the session is stuck"), got.stderr)
		})
	}
}

var stuckTurns = []string{"> The first prompt.", "< r", "> q", staleError}

func TestDoctorWorksFromASubfolder(t *testing.T) {
	home, project := scratchHome(t)
	deep := filepath.Dir(save(t, filepath.Join(project, "a", "b", "file"), ""))
	agentFiles["claude"].save(t, home, home, "at-home", "> q")
	agentFiles["codex"].save(t, home, project, "at-root", "> q")
	t.Chdir(deep)
	assert.Equal(t, map[string]string{"at-root": "sound"}, states(t))
	agentFiles["pi"].save(t, home, filepath.Dir(deep), "between", "> q")
	assert.Equal(t, map[string]string{"between": "sound"}, states(t))
	save(t, filepath.Join(project, ".git"), "")
	assert.Equal(t, map[string]string{"at-root": "sound", "between": "sound"}, states(t))
	t.Chdir(filepath.Dir(save(t, filepath.Join(home, "new", "file"), "")))
	assert.Empty(t, states(t))
}

func TestDoctorFitsTheWidth(t *testing.T) {
	home, project := scratchHome(t)
	agentFiles["claude"].save(t, home, project, "3f2a9c1e-7b64-4d0a-9c55-0e8d2b6f41aa", "> "+strings.Repeat("日本", 40), "< r", "> q", staleError)
	t.Setenv("COLUMNS", "50")
	out := turnwash(t, "", "doctor").stdout
	for line := range strings.Lines(out) {
		assert.LessOrEqual(t, ansi.StringWidth(line), 50, line)
	}
	assert.Contains(t, out, "Cure: turnwash heal 3f2a9c1e\n")
}

func TestEveryCommandTakesAnID(t *testing.T) {
	for name, agent := range agentFiles {
		home, project := scratchHome(t)
		path := agent.save(t, home, project, "abcdef123", stuckTurns...)
		require.NoError(t, os.Rename(path, filepath.Join(filepath.Dir(path), "renamed.jsonl")))
		for id := range states(t) {
			for _, args := range []string{"history", "fix", "replay --api anthropic-messages --model m"} {
				assert.Contains(t, turnwash(t, "", append(strings.Fields(args), id)...).stdout, "The first prompt.", name, args)
			}
			assert.NotEqual(t, exitUnusable, turnwash(t, "", "check", id).code, name)
			assert.Equal(t, name == "codex", turnwash(t, "", "repair", id).code != exitDone, name)
			assert.NotEmpty(t, heal(t, id).Path, name)
		}
		assert.Len(t, states(t), 2, name)
	}
}

func TestAnIDInTwoFolders(t *testing.T) {
	home, project := scratchHome(t)
	other := filepath.Dir(save(t, filepath.Join(home, "other", "file"), ""))
	agentFiles["claude"].save(t, home, project, "twin", "> HERE", "< r")
	path := agentFiles["claude"].save(t, home, other, "twin", stuckTurns...)
	assert.Contains(t, turnwash(t, "", "history", "twin").stdout, "HERE")
	assert.Contains(t, turnwash(t, "", "doctor", "--all").stdout, "Cure: "+shellLine("turnwash", "heal", path)+"\n")
	assert.Contains(t, heal(t, path).Resume, shellLine("cd", other))
	assert.Equal(t, map[string]string{"twin": "sound"}, states(t))
	t.Chdir(home)
	assert.Contains(t, turnwash(t, "", "history", "twin").stderr, path)
}

func TestDoctorHonoursPisSessionDir(t *testing.T) {
	home, project := scratchHome(t)
	for id, c := range map[string]struct{ settings, dir, folder string }{
		"global": {filepath.Join(home, ".pi", "agent"), "~/kept", filepath.Join(home, "kept")},
		"local":  {filepath.Join(project, ".pi"), "chats", filepath.Join(project, "chats")},
	} {
		save(t, filepath.Join(c.settings, "settings.json"), "\ufeff{\r\n  \"sessionDir\": \""+c.dir+"\"\r\n}\r\n")
		path := agentFiles["pi"].save(t, home, project, id, stuckTurns...)
		require.NoError(t, os.Rename(path, save(t, filepath.Join(c.folder, "s.jsonl"), "")))
	}
	assert.Equal(t, map[string]string{"global": "stuck", "local": "stuck"}, states(t))
}

func TestHistoryShowsASummary(t *testing.T) {
	for _, stored := range []string{
		`{"timestamp":"t","type":"compacted","payload":{"message":"GIST","replacement_history":[{"role":"user","content":[{"text":"GIST"}]}]}}`,
		`{"sessionId":"s","projectHash":"h","messages":[{"id":"1","type":"user","content":"<state_snapshot>GIST"}]}`,
		`{"info":{"id":"ses_1","location":{}},"messages":[{"id":"1","type":"compaction","status":"completed","summary":"GIST"}]}`,
	} {
		assert.Regexp(t, "^Summary of the earlier conversation\n.*GIST", turnwash(t, stored, "history", "-").stdout)
	}
}

// BenchmarkDoctorOnOpencode runs doctor on 200 sessions of 200 KB, and compares its time while another connection writes
// with that on the idle database.
func BenchmarkDoctorOnOpencode(b *testing.B) {
	home, _ := scratchHome(b)
	path := save(b, filepath.Join(home, ".local", "share", "opencode", "opencode.db"), "")
	db, err := sql.Open("sqlite", path)
	require.NoError(b, err)
	defer db.Close()
	db.SetMaxIdleConns(0)
	_, err = db.Exec(`PRAGMA journal_mode = WAL;
		CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_updated); CREATE TABLE event (data);
		CREATE TABLE message (id, session_id, time_created, data); CREATE INDEX by_session ON message (session_id);
		CREATE TABLE part (id, message_id, session_id, data); CREATE INDEX by_message ON part (message_id);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 200) INSERT INTO session SELECT 'ses_' || i, NULL, '/', i FROM n;
		INSERT INTO message SELECT a.id || b.id, a.id, b.rowid, json_object('role', iif(b.rowid % 2, 'user', 'assistant'))
			FROM session a, session b WHERE b.rowid <= 40;
		INSERT INTO part SELECT id, id, session_id, json_object('type', 'text', 'text', hex(zeroblob(2500))) FROM message`)
	require.NoError(b, err)
	doctor := func() time.Duration {
		start := time.Now()
		require.Equal(b, exitDone, run(b.Context(), []string{"doctor", "--all"}, nil, io.Discard, io.Discard))
		return time.Since(start)
	}
	idle := doctor()
	db.SetMaxIdleConns(1)
	_, err = db.Exec(`INSERT INTO event VALUES (zeroblob(3 << 20))`)
	require.NoError(b, err)
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			if _, err := db.Exec(`INSERT INTO event VALUES (zeroblob(4000))`); err != nil {
				return
			}
		}
	}()
	var busy time.Duration
	for b.Loop() {
		busy += doctor()
	}
	b.ReportMetric(float64(busy)/float64(b.N)/float64(idle), "x-idle")
}
