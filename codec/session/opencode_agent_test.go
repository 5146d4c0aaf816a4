package session_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/opencode"
)

var agent = opencode.Format.Agent

func TestOpencodeImport(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for opencode is a shell script")
	}
	bin, folder := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("HOME", bin)
	require.ErrorContains(t, agent.Import(t.Context(), strings.NewReader("{}"), folder), "only opencode can store the copy")

	script := "#!/bin/sh\necho \"$* $OPENCODE_DISABLE_AUTOUPDATE\" >called\necho \"$ANSWER\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "opencode"), []byte(script), 0o700))
	t.Setenv("ANSWER", "Failed to read session data")
	require.EqualError(t, agent.Import(t.Context(), strings.NewReader("{}"), folder), "opencode import did not accept the copy")
	t.Setenv("ANSWER", "Imported session: ses_1")
	require.NoError(t, agent.Import(t.Context(), strings.NewReader("{}"), folder))
	called, err := os.ReadFile(filepath.Join(folder, "called"))
	require.NoError(t, err)
	assert.Regexp(t, "^import /.*json 1\n", string(called))
}

func TestOpencodeNewID(t *testing.T) {
	first := agent.NewID()
	time.Sleep(2 * time.Millisecond)
	assert.Regexp(t, `^ses_[0-9a-f]{12}[0-9A-Za-z]{14}$`, first)
	assert.Less(t, agent.NewID(), first)
}
