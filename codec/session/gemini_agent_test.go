package session_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/gemini"
)

func TestGeminiFind(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", home)
	found := func(folder string) (names []string) {
		sources, err := gemini.Format.Agent.Find(t.Context(), folder)
		require.NoError(t, err)
		for _, source := range sources {
			names = append(names, filepath.Base(source.Path))
		}
		return names
	}
	assert.Empty(t, found(""))

	hashed := fmt.Sprintf("tmp/%x", sha256.Sum256([]byte(folder)))
	for i, file := range [][2]string{
		{"projects.json", fmt.Sprintf(`{"projects":{%q:"registered"}}`, folder)},
		{"tmp/registered/chats/session-1.jsonl"},
		{hashed + "/chats/session-2.json"},
		{hashed + "/chats/session-3.json"},
		{"tmp/marked/.project_root", folder + "\n"},
		{"tmp/marked/chats/session-3.json"},
		{"tmp/marked/chats/session-3.jsonl"},
		{"tmp/marked/chats/session-3.jsonl.tmp-1"},
		{"tmp/marked/chats/parent/session-of-subagent.jsonl"},
		{"tmp/other/chats/session-4.jsonl"},
		{"tmp/a-file"},
	} {
		path := filepath.Join(home, ".gemini", file[0])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(file[1]), 0o600))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+i), 0)))
	}
	assert.Equal(t, []string{"session-3.jsonl", "session-2.json", "session-1.jsonl"}, found(folder))
	assert.Len(t, found(""), 4)
}

func TestGeminiCopyPath(t *testing.T) {
	agent, now := gemini.Format.Agent, time.Date(2026, 3, 2, 9, 5, 0, 0, time.UTC)
	id := agent.NewID()
	assert.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, id)
	home, folder := t.TempDir(), t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", home)
	t.Chdir(folder)
	project := filepath.Join(home, ".gemini", "tmp", "shop")
	want := filepath.Join(project, "chats", "session-2026-03-02T09-05-"+id[:8])
	for _, extension := range []string{".json", ".jsonl"} {
		assert.Equal(t, want+extension, agent.CopyPath(filepath.Join(project, "chats", "old"+extension), id, now))
	}

	assert.Regexp(t, `tmp.[0-9a-f]{64}.chats.session-`, agent.CopyPath("elsewhere.jsonl", id, now))
	require.NoError(t, os.MkdirAll(project, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(project, ".project_root"), []byte(folder), 0o600))
	assert.Equal(t, want+".jsonl", agent.CopyPath("elsewhere.jsonl", id, now))
}
