package remedy

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/internal/policy"
)

func TestMemoryIsBoundedAndKeepsWhatIsInUse(t *testing.T) {
	const inUse, idle, size = 0, 1, 100
	var g generations[int, bool]
	for key := range 5 * size {
		g.put(key, true, size)
		_, ok := g.get(inUse, size)
		require.True(t, ok)
		require.LessOrEqual(t, len(g.current)+len(g.previous), 2*size)
	}
	_, ok := g.get(idle, size)
	assert.False(t, ok)
}

func TestLessonsAddUpAndLimitsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Memory
		scope := func() Scope { return 1 }
		m.Learn(1, Lessons{Budget: policy.Budget{Bytes: 5}, Refused: map[uint64]bool{7: true}})
		m.Learn(1, Lessons{Budget: policy.Budget{Bytes: 9, Images: 2}})
		assert.Equal(t, policy.Budget{Bytes: 5, Images: 2}, m.Recall(scope).Budget)
		assert.Nil(t, m.Recall(func() Scope { return 2 }))
		time.Sleep(lifetime + 1)
		assert.Zero(t, m.Recall(scope).Budget)
		assert.True(t, m.Recall(scope).isRefused(7))
	})
}

func TestScopes(t *testing.T) {
	scope := func(url, model, header, value string) Scope {
		req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, url, nil)
		req.Header.Set(header, value)
		return ScopeOf(req, model)
	}
	const url, signed = "http://a.test/models/m:generateContent", "AWS4-HMAC-SHA256 Credential=KEY/2026/"
	home := scope(url, "m", "X-Api-Key", "1")
	assert.Equal(t, home, scope("http://a.test/models/m:streamGenerateContent", "m", "X-Api-Key", "1"))
	assert.NotEqual(t, home, scope(url, "m", "X-Api-Key", "2"))
	assert.NotEqual(t, home, scope(url, "n", "X-Api-Key", "1"))
	assert.NotEqual(t, home, scope(url+"?key=2", "m", "X-Api-Key", "1"))
	assert.NotEqual(t, home, scope("http://b.test/models/m:generateContent", "m", "X-Api-Key", "1"))
	assert.Equal(t, scope(url, "m", "Authorization", signed+"1"), scope(url, "m", "Authorization", signed+"2"))
	assert.Equal(t, scope(url, "m", "Idempotency-Key", "1"), scope(url, "m", "Idempotency-Key", "2"))
}
