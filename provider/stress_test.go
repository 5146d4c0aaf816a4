package provider_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// stressBodies returns request number n, and the body that must reach the upstream. Its text repeats n
// throughout, so that bytes from another request would be noticed. The moduli are prime, so that every
// combination of size, damage and outcome occurs.
func stressBodies(n int) (sent, want []byte) {
	repeats := 1 + n%31
	if n%7 == 0 {
		repeats += 5000 // above 32 KB the pooled buffer is sent, and not a copy
	}
	start := `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":[`
	rest := `{"type":"text","text":"` + strings.Repeat(fmt.Sprintf("<%05d>", n), repeats) + `"}]}]}`
	want = []byte(start + rest)
	if n%3 == 0 {
		return []byte(start + `{"type":"text","text":""},` + rest), want
	}
	return want, want
}

func TestConcurrentClientsNeverSeeEachOthersBytes(t *testing.T) {
	t.Parallel()
	const clients, requests = 64, 20000
	const cancelled, hungUp, answeredEarly = 1, 2, 3
	fate := func(n int) int { return n % 37 }
	var cancels [requests]atomic.Value
	var next, answered atomic.Int64

	// Goroutines inherit this profiler label, which separates this test's goroutines from those of other
	// tests.
	pprof.Do(t.Context(), pprof.Labels("test", "stress"), func(ctx context.Context) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.URL.Query().Get("n"))
			switch fate(n) {
			case cancelled:
				cancels[n].Load().(context.CancelFunc)()
			case hungUp:
				panic(http.ErrAbortHandler)
			case answeredEarly:
				w.Header().Set("Connection", "close")
				w.Header().Set("Retry-After-Ms", "1")
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			_, want := stressBodies(n)
			got := make([]byte, r.ContentLength)
			length, err := io.ReadFull(r.Body, got)
			assert.True(t, len(got) == len(want) && bytes.HasPrefix(want, got[:length]), "request %d holds bytes that are not its own", n)
			assert.True(t, err == nil || fate(n) == cancelled, "request %d: %v", n, err)
			fmt.Fprint(w, n)
		}))
		defer server.Close()
		client := &http.Client{Transport: provider.NewTransport(&http.Transport{MaxIdleConnsPerHost: clients},
			provider.WithTarget(provider.Target{Provider: "anthropic"}), provider.WithRecovery())}
		defer client.CloseIdleConnections()

		send := func(n int) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			cancels[n].Store(cancel)
			sent, _ := stressBodies(n)
			resp, err := client.Do(post(t, server.URL+"/v1/messages?n="+strconv.Itoa(n), bytes.NewReader(sent)).WithContext(ctx))
			var answer []byte
			if err == nil {
				defer resp.Body.Close()
				answer, err = io.ReadAll(resp.Body)
			}
			if f := fate(n); f == 0 || f > answeredEarly {
				assert.NoError(t, err)
				assert.Equal(t, strconv.Itoa(n), string(answer))
				answered.Add(1)
			}
		}
		var group sync.WaitGroup
		for range clients {
			group.Go(func() {
				for n := next.Add(1) - 1; n < requests && !t.Failed(); n = next.Add(1) - 1 {
					send(int(n))
				}
			})
		}
		group.Wait()
	})
	assert.Greater(t, answered.Load(), int64(requests*9/10))
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		var stacks strings.Builder
		assert.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		assert.NotContains(t, stacks.String(), `"test":"stress"`)
	}, time.Minute, 10*time.Millisecond, "goroutines are left")
}
