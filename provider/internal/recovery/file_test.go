package recovery

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// version1 is a file of lessons in the first format, which every later release must still read.
const version1 = `{"version":1,"lessons":[{"key":7,"opening":8,"turns":3,"host":"a.test","api":"openai-completions","model":"m",` +
	`"expires":"2999-01-01T00:00:00Z","steps":[{"name":"no-images","blocks":[1,2],"lasting":true},{"name":"cut","limit":900}]},` +
	`{"key":9,"expires":"2001-01-01T00:00:00Z"}]}`

func read(tb testing.TB, content []byte) ([]Lesson, error) {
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
	assert.Equal(t, 900, lessons[0].Plan[1].Limit)
}

func TestTheOldestLessonsGo(t *testing.T) {
	var m Store
	for i := range 2 * maxLessons {
		m.put(Lesson{Key: uint64(i), Expires: time.Now().Add(time.Hour + time.Duration(i)*time.Second)})
	}
	assert.LessOrEqual(t, len(m.lessons), maxLessons)
	assert.NotContains(t, m.lessons, uint64(0))
	assert.Contains(t, m.lessons, uint64(2*maxLessons-1))
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(version1))
	f.Fuzz(func(t *testing.T, content []byte) {
		lessons, err := read(t, content)
		require.True(t, err == nil || lessons == nil)
		var m Store
		m.reset(lessons)
		require.LessOrEqual(t, len(m.lessons), len(lessons))
	})
}
