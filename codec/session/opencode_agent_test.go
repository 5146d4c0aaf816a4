package session_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var agent = opencode.Format.Agent

func sampleDatabase(t testing.TB) (database, log []byte) {
	t.Helper()
	database, err := os.ReadFile("testdata/opencode.db")
	require.NoError(t, err)
	log, err = os.ReadFile("testdata/opencode.db-wal")
	require.NoError(t, err)
	return database, log
}

// install writes a database where opencode would keep it, and returns its path.
func install(t *testing.T, database, log []byte) string {
	t.Helper()
	t.Setenv("OPENCODE_DB", "")
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	path := filepath.Join(os.Getenv("XDG_DATA_HOME"), "opencode", "opencode.db")
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, database, 0o600))
	require.NoError(t, os.WriteFile(path+"-wal", log, 0o600))
	return path
}

func exported(t *testing.T, source store.Source) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, source.Export(t.Context(), &out))
	return out.String()
}

func TestOpencodeFind(t *testing.T) {
	database, log := sampleDatabase(t)
	path := install(t, database, log)
	all, err := agent.Find(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, all, 21)
	for s, source := range all[:20] {
		want := fmt.Sprintf("user: %[1]d.0 %[1]d.1 %[1]d.2 %[1]d.3 %[1]d.4%s", s, strings.Repeat("x", 40*s))
		assert.Equal(t, want, history(t, exported(t, source)))
	}

	here, err := agent.Find(t.Context(), "/home/ada/shop/")
	require.NoError(t, err)
	require.Len(t, here, 1)
	assert.Equal(t, time.UnixMilli(1772442004000), here[0].Modified)
	assert.JSONEq(t, strings.Replace(readSample(t, "opencode.json"), `"slug"`, `"cost":0.25,"slug"`, 1), exported(t, here[0]))

	require.NoError(t, os.Remove(path+"-wal"))
	require.EqualError(t, here[0].Export(t.Context(), io.Discard), "opencode no longer has the session")

	require.NoError(t, os.WriteFile(path, database[:len(database)/8], 0o600))
	require.ErrorContains(t, all[0].Export(t.Context(), io.Discard), "the database is damaged")

	t.Setenv("OPENCODE_DB", "another.db")
	none, err := agent.Find(t.Context(), "")
	require.NoError(t, err)
	assert.Empty(t, none)
}

// FuzzOpencodeDatabase overwrites a range of the sample database, since mutating the whole file would be slow.
func FuzzOpencodeDatabase(f *testing.F) {
	database, log := sampleDatabase(f)
	for offset := 0; offset < len(database); offset += 2560 {
		f.Add(uint32(offset), []byte{5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, byte(offset/512 + 1)}) // makes a page its own child
	}
	f.Fuzz(func(t *testing.T, offset uint32, damage []byte) {
		files := slices.Concat(database, log)
		copy(files[int(offset)%len(files):], damage)
		install(t, files[:len(database)], files[len(database):])
		sources, err := agent.Find(t.Context(), "")
		for _, source := range sources {
			err = errors.Join(err, source.Export(t.Context(), io.Discard))
		}
		require.NotContains(t, fmt.Sprint(err), "not a real secret")
	})
}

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
