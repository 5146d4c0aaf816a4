package httpbody

import (
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoOutputIsHeldBack(t *testing.T) {
	for first, hold := range map[string]time.Duration{
		"data: {\"type\":\"message_start\"}\n\ndata: {\"type\":\"content_block_start\"}\n\n": 0,
		"data: {\"type\":\"message_start\"}\n\n":                                             maxHold,
	} {
		synctest.Test(t, func(t *testing.T) {
			const late = "data: {\"type\":\"error\"}\n\n"
			body, upstream := io.Pipe()
			go func() {
				_, _ = io.WriteString(upstream, first)
				time.Sleep(time.Hour)
				_, _ = io.WriteString(upstream, late)
				_ = upstream.Close()
			}()
			start, resp := time.Now(), &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: body}
			require.Nil(t, Inspect(resp, func() {}))
			got := make([]byte, len(first))
			_, err := io.ReadFull(resp.Body, got)
			require.NoError(t, err)
			assert.Equal(t, hold, time.Since(start))
			rest, err := io.ReadAll(resp.Body)
			require.NoError(t, err)
			assert.Equal(t, first+late, string(got)+string(rest))
		})
	}
}
