package bench

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/provider"
)

// BenchmarkTransport sends a clean request of 2 KB to a loopback server.
func BenchmarkTransport(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "{}")
	}))
	defer server.Close()
	body := append([]byte(`{"model":"claude-sonnet-4-6",`), request(b, workload.Anthropic, workload.Clean, 2)[1:]...)
	through := func(transport http.RoundTripper) func() {
		client := &http.Client{Transport: transport}
		return func() {
			resp, err := client.Post(server.URL+"/v1/messages", "application/json", bytes.NewReader(body))
			if err != nil {
				b.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, resp.Body)
			_ = resp.Body.Close()
		}
	}
	bare := server.Client().Transport
	workload.Ratio(b, "x-bare", through(provider.NewTransport(bare)), through(bare))
	b.ReportMetric(float64(len(body)), "bytes")
}
