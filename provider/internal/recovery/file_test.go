package recovery

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// version1 is a file of lessons in the first format, which every later release must still read.
const version1 = `{"version":1,"lessons":[{"key":7,"whole":6,"prompt":5,"opening":8,"turns":3,"host":"a.test","api":"openai-completions","model":"m",` +
	`"expires":"2999-01-01T00:00:00Z","steps":[{"name":"no-images","blocks":[1,2],"lasting":true},{"name":"cut","limit":900}]},` +
	`{"key":9,"expires":"2001-01-01T00:00:00Z"}]}`

func read(tb testing.TB, content []byte) ([]*Entry, error) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "lessons.json")
	require.NoError(tb, os.WriteFile(path, content, 0o600))
	return Read(path)
}

func TestVersion1IsRead(t *testing.T) {
	lessons, err := read(t, []byte(version1))
	require.NoError(t, err)
	require.Len(t, lessons, 1, "the other has expired")
	assert.Equal(t, []uint64{1, 2}, lessons[0].Plan[0].Blocks)
	assert.Equal(t, Suspected, lessons[0].State)
	assert.Equal(t, 900, lessons[0].Plan[1].Limit)
}

func entry(n int) Entry {
	return Entry{Whole: uint64(4 * n), Turns: 1, Expires: time.Now().Add(time.Hour + time.Duration(n)*time.Second)}
}

func TestTheOldestEntriesGo(t *testing.T) {
	var s Store
	for i := range 2 * maxEntries {
		s.update(entry(i))
	}
	assert.LessOrEqual(t, len(s.entries), maxEntries)
	assert.NotContains(t, s.entries, uint64(0))
	assert.Contains(t, s.entries, entry(2*maxEntries-1).Whole)
}

func newFile(t *testing.T, content string) (path string, open func() *Store) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "lessons.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path, func() *Store { return NewStore(path, func(err error) { t.Error(err) }) }
}

func requireEntries(t *testing.T, path string, want int) {
	t.Helper()
	entries, err := Read(path)
	require.NoError(t, err)
	require.Len(t, entries, want)
}

func TestWritersOfALargeFileLoseNothing(t *testing.T) {
	const old, each = 15_000, 25
	path, open := newFile(t, "")
	var entries []Entry
	for i := range old {
		entries = append(entries, entry(i))
	}
	open().update(entries...)
	stores := []*Store{open(), open()}
	var writers sync.WaitGroup
	for i := range 2 * each {
		writers.Go(func() { stores[i%2].update(entry(old + i)) })
	}
	writers.Wait()
	requireEntries(t, path, old+2*each)
	for _, s := range stores {
		s.Empty()
		assert.Len(t, s.entries, old+2*each)
	}
}

func TestAPeersWriteLeavesAnUnsavedEntry(t *testing.T) {
	path, open := newFile(t, `{"version":3}`)
	s := NewStore(path, func(error) {})
	s.update(entry(1))
	require.NoError(t, os.Remove(path))
	open().update(entry(2))
	s.Empty()
	assert.Len(t, s.entries, 2)
	s.update(entry(3))
	requireEntries(t, path, 3)
}

func TestAFileIsCarriedOver(t *testing.T) {
	var pretty bytes.Buffer
	require.NoError(t, json.Indent(&pretty, []byte(version1), "\r", "  "))
	current := string(encodeLines([]header{{Version: fileVersion, Edition: "a"}})) + string(encodeLines([]Entry{entry(7)}))
	for _, content := range []string{version1, "\ufeff" + pretty.String(), current, current + `{"whole":8,"exp`} {
		path, open := newFile(t, content)
		open().update(entry(1))
		requireEntries(t, path, 2)
	}
}

func TestASymbolicLinkStays(t *testing.T) {
	folder := t.TempDir()
	link, target := filepath.Join(folder, "link"), filepath.Join(folder, "target")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	NewStore(link, func(err error) { t.Error(err) }).update(entry(1))
	requireEntries(t, target, 1)
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(version1))
	f.Add([]byte(`{"version":2,"edition":"a"}` + "\n" + `{"whole":4,"expires":"2999-01-01T00:00:00Z"}` + "\n" + `{"whole":4}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		entries, err := read(t, content)
		require.True(t, err == nil || len(entries) == 0)
	})
}
