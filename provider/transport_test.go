package provider_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// Provider URLs are only strings here: every request ends in a sendFunc.
const messagesURL = "https://api.anthropic.com/v1/messages"

type sendFunc func(*http.Request) (*http.Response, error)

func (f sendFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// respond returns a response that asks for no pause before a retry.
func respond(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{"Retry-After-Ms": {"0"}}, Body: io.NopCloser(strings.NewReader(body))}
}

func lostResult(t *testing.T) string {
	t.Helper()
	body, err := os.ReadFile("../testdata/lost-result.json")
	require.NoError(t, err)
	return string(body)
}

func post(t *testing.T, url string, body io.Reader) *http.Request {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	require.NoError(t, err)
	return req
}

// trip sends req through a transport, and returns what went out and the report.
func trip(t *testing.T, req *http.Request, opts ...provider.Option) (sent string, report provider.Report) {
	t.Helper()
	opts = append(opts, provider.OnReport(func(_ context.Context, r provider.Report) { report = r }))
	resp, err := provider.NewTransport(sendFunc(func(out *http.Request) (*http.Response, error) {
		defer out.Body.Close()
		body, err := io.ReadAll(out.Body)
		sent = string(body)
		if out.ContentLength > 0 {
			assert.Len(t, body, int(out.ContentLength))
		}
		return respond(http.StatusOK, ""), err
	}), opts...).RoundTrip(req)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return sent, report
}

type closeCounter struct {
	io.Reader
	closes int
}

func (c *closeCounter) Close() error {
	c.closes++
	return nil
}

func TestTransportRepairsACopyAndClosesTheBody(t *testing.T) {
	body := &closeCounter{Reader: strings.NewReader(lostResult(t))}
	req := post(t, messagesURL, body)
	sent, report := trip(t, req)

	assert.Contains(t, sent, `"tool_use_id":"toolu_01"`)
	assert.Equal(t, provider.Target{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-6"}, report.Target)
	assert.Equal(t, "pair-tool-calls", report.Changes[0].Rule)
	assert.Equal(t, 1, body.closes)
	assert.Same(t, body, req.Body)
	assert.Zero(t, req.ContentLength)
}

func TestTransportFailsOpen(t *testing.T) {
	damaged := lostResult(t)
	panics := chain.Rule{Name: "panics", Middleware: chain.EachTurn(chain.User, func(t *chain.Turn) { panic(t.First().Text().String()) })}
	for name, c := range map[string]struct {
		url, body, header, value, reason string
		unsized                          bool
		opts                             []provider.Option
	}{
		"another path":       {url: "https://api.anthropic.com/v1/files", body: damaged, reason: "not a request to an API"},
		"malformed":          {url: messagesURL, body: damaged[:90], reason: "byte 90: malformed JSON"},
		"no history":         {url: messagesURL, body: `{"text":"hi"}`, reason: `no list "messages"`},
		"compressed":         {url: messagesURL, body: damaged, header: "Content-Encoding", value: "gzip", reason: "compressed"},
		"signed":             {url: messagesURL, body: damaged, header: "Authorization", value: "AWS4-HMAC-SHA256 x", reason: "SigV4"},
		"too large":          {url: messagesURL, body: damaged, opts: []provider.Option{provider.WithMaxBytes(50)}, reason: "limit of 50"},
		"too large, no size": {url: messagesURL, body: damaged, unsized: true, opts: []provider.Option{provider.WithMaxBytes(50)}, reason: "limit of 50"},
		"a rule that panics": {url: messagesURL, body: damaged, opts: []provider.Option{provider.WithRules(panics), provider.FailOpen()}, reason: "panicked"},
	} {
		t.Run(name, func(t *testing.T) {
			var body io.Reader = strings.NewReader(c.body)
			if c.unsized {
				body = iotest.HalfReader(body)
			}
			req := post(t, c.url, body)
			if c.header != "" {
				req.Header.Set(c.header, c.value)
			}
			sent, report := trip(t, req, c.opts...)
			assert.Equal(t, c.body, sent)
			require.ErrorContains(t, report.Skipped, c.reason)
			assert.NotContains(t, report.Skipped.Error(), "backup")
		})
	}
}

func TestTransportReturnsTheBodysReadError(t *testing.T) {
	broken := errors.New("broken")
	resp, err := provider.NewTransport(sendFunc(nil)).RoundTrip(post(t, messagesURL, iotest.ErrReader(broken))) //nolint:bodyclose // there is no response
	require.ErrorIs(t, err, broken)
	assert.Nil(t, resp)
}

func TestAStatedTargetServesAPrivateGateway(t *testing.T) {
	sent, report := trip(t, post(t, "https://llm.example.com/generate", strings.NewReader(lostResult(t))),
		provider.WithTarget(provider.Target{Provider: "anthropic", API: provider.AnthropicMessages}))
	require.NoError(t, report.Skipped)
	assert.Contains(t, sent, "tool_result")
}

func TestHintsTravelInTheRequestsContext(t *testing.T) {
	const body = `{"model":"claude-opus-5","messages":[{"role":"user","content":"a"},` +
		`{"role":"assistant","content":[{"type":"thinking","thinking":"t","signature":"old"},{"type":"text","text":"b"}]},{"role":"user","content":"c"},` +
		`{"role":"assistant","content":[{"type":"thinking","thinking":"t","signature":"new"},{"type":"text","text":"d"}]},{"role":"user","content":"e"}]}`
	for _, hints := range []chain.Hints{{BeforeCompaction: 2}, {OtherModel: 2}} {
		req := post(t, messagesURL, strings.NewReader(body))
		sent, _ := trip(t, req.WithContext(chain.WithHints(t.Context(), hints)))
		want := strings.Replace(body, `{"type":"thinking","thinking":"t","signature":"old"},`, "", 1)
		assert.Equal(t, want, sent)
	}
}

func largeRequest(letter string) string {
	return `{"messages":[{"role":"user","content":"` + strings.Repeat(letter, 256<<10) + `"}]}`
}

// A server may answer before it has read the request, and net/http then goes on
// reading the body after RoundTrip has returned.
func TestASlowReaderKeepsItsBytesAfterTheRoundTrip(t *testing.T) {
	var sent []*http.Request
	transport := provider.NewTransport(sendFunc(func(out *http.Request) (*http.Response, error) {
		sent = append(sent, out)
		return respond(http.StatusUnauthorized, ""), nil
	}))
	letters := strings.Split("abcdefgh", "")
	var readers sync.WaitGroup
	for i, letter := range letters {
		resp, err := transport.RoundTrip(post(t, messagesURL, strings.NewReader(largeRequest(letter))))
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		out := sent[i]
		readers.Go(func() {
			body, err := io.ReadAll(iotest.OneByteReader(out.Body))
			assert.Zero(t, strings.Compare(largeRequest(letter), string(body)), "the body of request %d was overwritten", i)
			assert.NoError(t, errors.Join(err, out.Body.Close()))
		})
	}
	readers.Wait()
	for _, out := range sent {
		_, err := out.Body.Read(make([]byte, 1))
		require.ErrorContains(t, err, "after its round trip")
		_, err = out.GetBody()
		require.ErrorContains(t, err, "after its round trip")
		require.NoError(t, out.Body.Close(), "a second Close is harmless")
	}
}

func TestSanitizeLeavesDstAloneOnAnError(t *testing.T) {
	out, _, err := provider.Sanitize(t.Context(), []byte("kept"), []byte(`{"messages":[}`), provider.Target{API: provider.ChatCompletions})
	var malformed *codec.SyntaxError
	require.ErrorAs(t, err, &malformed)
	assert.Equal(t, int64(13), malformed.Offset)
	assert.Equal(t, "kept", string(out))
}

func TestALargeBodyIsClosedIfItGetsNoMemory(t *testing.T) {
	const limit = 1 << 20
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	body, client := io.Pipe()
	go func() { _, _ = client.Write(make([]byte, limit+1)) }()
	transport := provider.NewTransport(new(keepingTransport), provider.WithMaxBytes(limit), provider.WithMemory(64*limit))
	_, err := transport.RoundTrip(post(t, messagesURL, body).WithContext(ctx)) //nolint:bodyclose // there is no response
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, client.Close())
	_, err = body.Read(nil)
	assert.ErrorIs(t, err, io.ErrClosedPipe, "a pipe that is still open gives EOF")
}
