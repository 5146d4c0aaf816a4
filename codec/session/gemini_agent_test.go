package session_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/codec/session/internal/gemini"
)

func TestGeminiFind(t *testing.T) {
	home, folder := scratchHome(t), t.TempDir()
	found := func(folder string) (names []string) {
		sources, err := session.Find(t.Context(), folder)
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
	agent := gemini.Format.Agent
	id := agent.NewID()
	assert.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, id)
	home, folder := scratchHome(t), t.TempDir()
	project := filepath.Join(home, ".gemini", "tmp", "shop")
	want := filepath.Join(project, "chats", "session-")
	for _, extension := range []string{".json", ".jsonl"} {
		assert.Regexp(t, regexp.QuoteMeta(want)+`[\dT-]{17}`+id[:8]+extension+"$", agent.CopyPath(filepath.Join(project, "chats", "old"+extension), folder, id))
	}

	assert.Regexp(t, `tmp.[0-9a-f]{64}.chats.session-`, agent.CopyPath("elsewhere.jsonl", folder, id))
	require.NoError(t, os.MkdirAll(project, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(project, ".project_root"), []byte(folder), 0o600))
	assert.Contains(t, agent.CopyPath("elsewhere.jsonl", folder, id), want)
}
