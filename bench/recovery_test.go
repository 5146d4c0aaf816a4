package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/provider"
)

// dislikesTrace is an upstream that refuses small requests with a "trace" member. It uses no
// network, so that the benchmark measures only the transport.
type dislikesTrace struct{ refusals int }

func (u *dislikesTrace) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	status, answer := http.StatusOK, `{"content":[]}`
	if req.ContentLength < 100_000 {
		if body, _ := io.ReadAll(req.Body); bytes.Contains(body, []byte(`"trace"`)) {
			status, answer = http.StatusBadRequest, "messages.2.trace: Extra inputs are not permitted"
			u.refusals++
		}
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

// BenchmarkRecovery sends an acceptable request of 1 MB through a transport that has learned 10,000
// lessons for the same endpoint and key. In the worst case, the request starts with the same
// message as the conversations of all those lessons.
func BenchmarkRecovery(b *testing.B) {
	const lessons, opening = 10_000, `{"role":"user","content":"Hello."},`
	upstream := new(dislikesTrace)
	send := func(transport http.RoundTripper, body []byte) func() {
		return func() {
			req, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, "https://api.anthropic.com/v1/messages", bytes.NewReader(body))
			req.Header.Set("X-Api-Key", "dummy")
			resp, err := transport.RoundTrip(req)
			require.NoError(b, err)
			require.NoError(b, resp.Body.Close())
		}
	}
	on, off := provider.NewTransport(upstream), provider.NewTransport(upstream, provider.Without("recovery"))
	for i := range lessons {
		const refused = `{"model":"claude-sonnet-4-6","messages":[%s{"role":"assistant","content":"%d"},{"role":"user","content":"q","trace":1}%s]}`
		for _, later := range []string{"", `,{"role":"assistant","content":"r"},{"role":"user","content":"q"}`} { // a lesson takes two turns
			send(on, fmt.Appendf(nil, refused, opening, i, later))()
		}
	}
	require.Equal(b, 2*lessons, upstream.refusals)
	body := append([]byte(`{"model":"claude-sonnet-4-6",`), request(b, workload.Anthropic, workload.Clean, workload.MegabyteRounds)[1:]...)
	alike := bytes.Replace(body, []byte(`"messages":[`), []byte(`"messages":[`+opening+`{"role":"assistant","content":"Yes?"},`), 1)
	b.Run("no lessons", func(b *testing.B) {
		workload.Ratio(b, "x-off", send(provider.NewTransport(upstream), body), send(off, body))
	})
	for name, body := range map[string][]byte{"another opening": body, "the same opening": alike} {
		b.Run(name, func(b *testing.B) {
			workload.Ratio(b, "x-off", send(on, body), send(off, body))
			b.ReportMetric(float64(len(body)), "bytes")
		})
	}
}
