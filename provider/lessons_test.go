package provider_test

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// A process stands for one running program: a transport with a file of lessons, whose upstream refuses
// documents.
type process struct {
	*upstream
	transport http.RoundTripper
	warnings  []error
}

func newProcess(path string) *process {
	p := &process{upstream: refusing(mute, ".pdf")}
	p.transport = provider.NewTransport(p.upstream, provider.WithRecovery(),
		provider.WithLessons(path, func(err error) { p.warnings = append(p.warnings, err) }))
	return p
}

// attempts sends the conversation with this number, and returns how many requests reached the upstream.
func (p *process) attempts(t *testing.T, number int) int {
	t.Helper()
	c := newConversation(dialects["anthropic"], number)
	assert.Equal(t, acceptance, p.exchange(t, p.transport, c.url, c.String(), func(r *http.Request) *http.Request {
		r.Header.Set("X-Api-Key", "SECRET")
		return r
	}))
	return len(p.got)
}

func TestLessonsOutlastAProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lessons.json")
	first := newProcess(path)
	assert.Greater(t, first.attempts(t, 1), 2)
	assert.Equal(t, 2, newProcess(path).attempts(t, 1))

	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotRegexp(t, `SECRET|Hello|c0000001|iVBOR`, string(stored))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.True(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows")

	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(stored), ",", ",\r\n  ")), 0o600))
	lessons, err := provider.ReadLessons(path)
	require.NoError(t, err)
	require.Len(t, lessons, 1)
	assert.Equal(t, []string{"no-documents"}, lessons[0].Steps)

	require.NoError(t, provider.ForgetLessons(path, lessons[0].ID))
	assert.Greater(t, first.attempts(t, 1), 2, "a process that is running forgets too")
	assert.Empty(t, first.warnings)
}

func TestProcessesShareAFileOfLessons(t *testing.T) {
	const processes, each = 3, 4
	path := filepath.Join(t.TempDir(), "lessons.json")
	var group sync.WaitGroup
	for i := range processes {
		group.Go(func() {
			p := newProcess(path)
			for n := range each {
				p.attempts(t, i*each+n)
			}
			assert.Empty(t, p.warnings)
		})
	}
	group.Wait()
	lessons, err := provider.ReadLessons(path)
	require.NoError(t, err)
	assert.Len(t, lessons, processes*each)
}

func TestABadFileOfLessonsCostsAWarning(t *testing.T) {
	for content, want := range map[string]string{
		`{"version":1,"lessons":[{`: "ends too soon: it is damaged", `{"a":1}`: "no file of lessons", `{"version":3}`: "later release",
	} {
		path := filepath.Join(t.TempDir(), "lessons.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		p := newProcess(path)
		p.attempts(t, 1)
		assert.Equal(t, 2, p.attempts(t, 1))
		require.NotEmpty(t, p.warnings)
		require.ErrorContains(t, p.warnings[0], want)

		kept, err := filepath.Glob(path + ".damaged-*")
		require.NoError(t, err)
		stored, err := os.ReadFile(append(kept, path)[0])
		require.NoError(t, err)
		assert.Equal(t, content, string(stored), "nothing is lost")
	}
	p := newProcess(t.TempDir())
	p.attempts(t, 1)
	assert.Equal(t, 2, p.attempts(t, 1), "a lesson that cannot be saved holds in memory")
	assert.NotEmpty(t, p.warnings)
}

func TestAConversationGoesOnAcrossProcesses(t *testing.T) {
	path, c := filepath.Join(t.TempDir(), "lessons.json"), newConversation(dialects["anthropic"], 1)
	for _, attempts := range []int{16, 2, 1} {
		p := newProcess(path)
		p.mustPass(t, p.transport, c, attempts, "a new process")
		c.grow("")
	}
}
