package provider_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

const (
	refusedSignature = "UkVGVVNFRA=="
	staleError       = "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."
	foreignError     = "messages.1.content.0: Invalid `signature` in `thinking` block"
)

// thinkingRequest returns an Anthropic request that has one reply with signed thinking for each signature.
func thinkingRequest(members string, signatures ...string) string {
	body := `{"model":"claude-sonnet-4-6",` + members + `"messages":[{"role":"user","content":"question"}`
	for _, signature := range signatures {
		body += `,{"role":"assistant","content":[{"type":"thinking","thinking":"t","signature":"` + signature +
			`"},{"type":"text","text":"answer"}]},{"role":"user","content":"more"}`
	}
	return body + "]}"
}

// A picky provider refuses each request that holds a certain text.
type picky struct {
	dislikes, message, encoding string
	status                      int
	got, retries                []string
	transport                   http.RoundTripper
}

func newPicky(dislikes string, status int, message string, opts ...provider.Option) *picky {
	p := &picky{dislikes: dislikes, status: status, message: message}
	p.transport = provider.NewTransport(p, append(opts, provider.OnReport(func(_ context.Context, r provider.Report) {
		if r.Retry != "" {
			p.retries = append(p.retries, r.Retry)
		}
	}))...)
	return p
}

func (p *picky) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	p.got = append(p.got, string(body))
	if !strings.Contains(string(body), p.dislikes) {
		return respond(http.StatusOK, "accepted"), err
	}
	resp := respond(p.status, p.message)
	resp.Header.Set("Content-Encoding", p.encoding)
	return resp, err
}

// ask returns the body of the response that the caller gets.
func (p *picky) ask(t *testing.T, url, body string) string {
	t.Helper()
	resp, err := p.transport.RoundTrip(post(t, url, strings.NewReader(body)))
	require.NoError(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return string(answer)
}

func TestAHintLeadsStraightToItsStep(t *testing.T) {
	const responsesURL = "https://api.openai.com/v1/responses"
	items := func(reasoning string) string {
		return `{"model":"gpt-5.2","input":[{"role":"user","content":"question"},{"type":"reasoning","id":"rs_1","summary":[]` + reasoning + `},` +
			`{"type":"function_call","id":"fc_1","call_id":"call_1","name":"f","arguments":"{}"},` +
			`{"type":"function_call_output","call_id":"call_1","output":"answer"}]}`
	}
	for name, c := range map[string]struct {
		url, body, dislikes string
		status              int
		message, fault      string
	}{
		"stale":   {messagesURL, thinkingRequest("", refusedSignature), refusedSignature, 400, staleError, "stale signature"},
		"foreign": {messagesURL, thinkingRequest("", refusedSignature), refusedSignature, 400, foreignError, "foreign signature"},
		"large": {messagesURL, thinkingRequest(`"system":"`+strings.Repeat("x", 64<<10)+`",`, refusedSignature), refusedSignature, 400, foreignError,
			"foreign signature"},
		"converse": {
			"https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6/converse",
			`{"messages":[{"role":"user","content":[{"text":"question"}]},` +
				`{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"t","signature":"` +
				refusedSignature + `"}}},{"text":"answer"}]},{"role":"user","content":[{"text":"more"}]}]}`,
			refusedSignature, 400, foreignError, "foreign signature",
		},
		"gemini": {
			"https://generativelanguage.googleapis.com/v1beta/models/gemini-3-pro-preview:generateContent",
			`{"contents":[{"role":"user","parts":[{"text":"question"}]},{"role":"model","parts":[{"functionCall":{"name":"f","args":{}},"thoughtSignature":"` +
				refusedSignature + `"}]},{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"output":"answer"}}}]}]}`,
			refusedSignature, 400, "Corrupted thought signature.", "foreign signature",
		},
		"encrypted":  {responsesURL, items(`,"encrypted_content":"gAAA"`), "gAAA", 400, `{"code":"invalid_encrypted_content"}`, "undecryptable reasoning"},
		"not stored": {responsesURL, items(""), "rs_1", 404, "Item with id 'rs_1' not found.", "missing linked item"},
		"not together": {responsesURL, items(""), "fc_1", 400, "Item 'fc_1' of type 'function_call' was provided without its required 'reasoning' item",
			"missing linked item"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPicky(c.dislikes, c.status, c.message)
			assert.Equal(t, "accepted", p.ask(t, c.url, c.body))
			forms := slices.Compact(slices.Clone(p.got))
			require.Len(t, forms, 2)
			assertInOrder(t, forms[1], "question", "answer")
			assert.Equal(t, []string{c.fault}, slices.Compact(p.retries))

			p.got = nil
			assert.Equal(t, "accepted", p.ask(t, c.url, c.body))
			assert.Equal(t, forms, p.got, "the suspected step is the second attempt")
		})
	}
}

func TestAHistoryOfOnlyASystemTurnIsRecovered(t *testing.T) {
	const url, system = "https://llm.example.com/v1/chat/completions", `{"model":"m","messages":[{"role":"system","content":"s"}`
	p := newPicky(`"content":"s"}]`, http.StatusBadRequest, `{"error":{"message":"No user query found in messages."}}`, provider.WithRecovery())
	assert.Equal(t, "accepted", p.ask(t, url, system+"]}"))

	other := system + `,{"role":"user","content":"a"},{"role":"user","content":"b"}]}`
	p.ask(t, url, other)
	assert.JSONEq(t, other, p.got[len(p.got)-1], "the lesson is for that request alone")
}

func TestRecoveryKeepsReasoningThatCameLater(t *testing.T) {
	p := newPicky(refusedSignature, 400, staleError, provider.WithRecovery())
	p.ask(t, messagesURL, thinkingRequest("", refusedSignature))
	assert.Equal(t, "accepted", p.ask(t, messagesURL, thinkingRequest("", refusedSignature, "bGF0ZXI=")))
	p.ask(t, messagesURL, thinkingRequest("", "b3RoZXI="))
	require.Len(t, p.got, 5)
	assert.Contains(t, p.got[3], "bGF0ZXI=")
	assert.Equal(t, thinkingRequest("", "b3RoZXI="), p.got[4])
}

func packed(t *testing.T, name, text string) string {
	t.Helper()
	var out strings.Builder
	w, err := httpbody.NewEncoder(name, &out)
	require.NoError(t, err)
	_, err = io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return out.String()
}

var codings = []string{"gzip", "deflate", "br", "zstd"}

func TestRecoveryReadsACompressedError(t *testing.T) {
	for _, name := range codings {
		for status, message := range map[int]string{400: foreignError, 200: "event: error\ndata: " + foreignError + "\n\n"} {
			p := newPicky(refusedSignature, status, packed(t, name, message), provider.WithRecovery())
			p.encoding = name
			assert.Equal(t, "accepted", p.ask(t, messagesURL, thinkingRequest("", refusedSignature)), name)
		}
	}
}

func TestRecoveryLeavesOtherResponsesIntact(t *testing.T) {
	signed, on := thinkingRequest("", refusedSignature), []provider.Option{provider.WithRecovery()}
	for name, c := range map[string]struct {
		body    string
		status  int
		message string
		opts    []provider.Option
	}{
		"a dry run":            {signed, 400, foreignError, []provider.Option{provider.WithRecovery(), provider.DryRun()}},
		"a setting":            {signed, 400, "max_tokens: too large", on},
		"a long error":         {signed, 429, strings.Repeat("no ", 40<<10), on},
		"switched off":         {signed, 400, foreignError, []provider.Option{provider.WithRecovery(), provider.Without("recovery")}},
		"one attempt":          {signed, 400, foreignError, []provider.Option{provider.WithRecovery(), provider.WithAttempts(1)}},
		"a server error":       {signed, 503, foreignError, on},
		"a payment":            {signed, 400, "Your payment method could not be verified.", on},
		"too many tokens":      {signed, 400, "prompt is too long: 9000 tokens > 8000 maximum", on},
		"a reply quoting one":  {signed, 200, foreignError, on},
		"the client's history": {signed, 400, "previous_response_not_found: item with id", on},
		"nothing to leave out": {thinkingRequest(""), 400, foreignError, on},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPicky("question", c.status, c.message, c.opts...)
			assert.Equal(t, c.message, p.ask(t, messagesURL, c.body))
			assert.Equal(t, []string{c.body}, p.got)
		})
	}
}

func TestAFailedStreamKeepsItsEnd(t *testing.T) {
	const failure, end = "event: error\ndata: " + foreignError + "\n\n", "data: [DONE]\n\n"
	transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
		resp := respond(http.StatusOK, "")
		resp.Body = io.NopCloser(io.MultiReader(strings.NewReader(failure), strings.NewReader(end)))
		return resp, req.Body.Close()
	}), provider.WithRecovery())
	p := picky{transport: transport}
	assert.Equal(t, failure+end, p.ask(t, messagesURL, thinkingRequest("", refusedSignature)))
}

func TestRecoveryHonoursAWishForTheError(t *testing.T) {
	insisting := thinkingRequest(`"thinking":{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"error"}},`, refusedSignature)
	p := newPicky(refusedSignature, 400, staleError, provider.WithRecovery())
	assert.Equal(t, staleError, p.ask(t, messagesURL, insisting))
	assert.Equal(t, []string{insisting}, p.got)

	p = newPicky(refusedSignature, 400, foreignError, provider.WithRecovery())
	assert.Equal(t, "accepted", p.ask(t, messagesURL, insisting), "the wish is about stale signatures only")
}

func TestAFailedSearchTeachesNothingAndIsNotRepeated(t *testing.T) {
	var refusals []provider.Refusal
	p := newPicky("question", 400, foreignError, provider.WithRecovery(),
		provider.OnRefusal(func(_ context.Context, r provider.Report) { refusals = append(refusals, *r.Refusal) }))
	for range 2 {
		assert.Equal(t, foreignError, p.ask(t, messagesURL, thinkingRequest("", refusedSignature)))
	}
	require.Len(t, p.got, 4)
	assert.Equal(t, p.got[0], p.got[3])
	refusal := provider.Refusal{Status: 400, Kind: "foreign signature", Message: 1, Attempts: 3, Exhausted: true}
	assert.Equal(t, refusal, refusals[0])
	refusal.Attempts = 1
	assert.Equal(t, refusal, refusals[1])
}
