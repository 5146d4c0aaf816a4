//go:build unix

package session_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
)

const tornAtItsEnd = `{"type":"session","version":3,"id":"s"}` + "\n" + `{"type":"message","id":"a","message":{"content":"PRECIOUS`

func tornFile(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(tornAtItsEnd), 0o644))
	return path
}

func TestRepairsAtOnceSaveATornLineOnce(t *testing.T) {
	for range 20 {
		path := tornFile(t, "s.jsonl")
		var repairs sync.WaitGroup
		for range 4 {
			repairs.Go(func() {
				_, err := session.Repair(t.Context(), path, session.RepairOptions{})
				assert.NoError(t, err)
			})
		}
		repairs.Wait()
		dropped, err := os.ReadFile(path + ".dropped")
		require.NoError(t, err)
		require.Equal(t, 1, bytes.Count(dropped, []byte("PRECIOUS")))
	}
}

func TestRepairRefusesASideFileThatIsNotPlain(t *testing.T) {
	for name, plant := range map[string]func(other, side string) error{
		"symbolic link": os.Symlink,
		"hard link":     os.Link,
		"folder":        func(_, side string) error { return os.Mkdir(side, 0o700) },
		"pipe":          func(_, side string) error { return syscall.Mkfifo(side, 0o600) },
	} {
		path, other := tornFile(t, "s.jsonl"), filepath.Join(t.TempDir(), "other")
		require.NoError(t, os.WriteFile(other, nil, 0o400))
		require.NoError(t, plant(other, path+".dropped"))
		report, err := session.Repair(t.Context(), path, session.RepairOptions{})
		require.ErrorContains(t, err, "not a plain file", name)
		assert.False(t, report.Repaired, name)
		info, err := os.Stat(other)
		require.NoError(t, err)
		assert.Equal(t, "0 -r--------", fmt.Sprint(info.Size(), info.Mode()), name)
	}
}

func TestRepairTakesTheLongestNameAndCountsOtherLinks(t *testing.T) {
	path := tornFile(t, strings.Repeat("é", 127)+"s")
	require.NoError(t, os.Link(path, filepath.Join(filepath.Dir(path), "link")))
	report, err := session.Repair(t.Context(), path, session.RepairOptions{KeepBackup: true})
	require.NoError(t, err)
	assert.Equal(t, 1, report.OtherLinks)
	assert.FileExists(t, report.Dropped)
	assert.FileExists(t, report.Backup)
}
