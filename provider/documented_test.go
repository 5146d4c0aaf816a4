package provider_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

const (
	onVertex  = "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/anthropic/models/claude-sonnet-4-6:rawPredict"
	onBedrock = "https://bedrock-runtime.us-east-1.amazonaws.com/model/"
)

func sanitizeFor(t *testing.T, address, body string, opts ...provider.Option) (string, provider.Report) {
	t.Helper()
	u, err := url.Parse(address)
	require.NoError(t, err)
	target, isKnown := provider.Detect(u)
	require.True(t, isKnown, address)
	out, report, err := provider.Sanitize(t.Context(), nil, []byte(body), target, opts...)
	require.NoError(t, err)
	return string(out), report
}

func changedBy(r provider.Report, rule string) bool {
	return slices.ContainsFunc(r.Changes, func(c chain.Change) bool { return c.Rule == rule })
}

func TestHistoriesThatServersRefuse(t *testing.T) {
	const vllm, ask = "http://localhost:8000/v1/chat/completions", `{"role":"user","content":"q"}`
	call := func(name string) string {
		return `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{` + name + `"arguments":"{}"}}]}`
	}
	for name, c := range map[string]struct {
		url, model, messages, holds, lacks string
		opts                               []provider.Option
	}{
		"empty calls": {url: vllm, messages: `{"role":"user","content":"q","tool_calls":[]},{"role":"assistant","content":"r","tool_calls":[]}`,
			lacks: "tool_calls"},
		"calls in a user turn":  {url: vllm, messages: strings.Replace(call(`"name":"look",`), "assistant", "user", 1), holds: "look", lacks: "tool_calls"},
		"a call without a name": {url: vllm, messages: ask + "," + call(""), holds: `"name":"\w`, opts: []provider.Option{provider.Minimal()}},
		"another tool's output": {url: vllm,
			messages: ask + "," + call(`"name":"pay",`) + `,{"role":"tool","tool_call_id":"b","name":"look","content":"SEEN"}`, holds: `"user".*"user".*SEEN`},
		"another call's output": {url: vllm, messages: ask + "," + call(`"name":"pay",`) +
			`,{"role":"tool","tool_call_id":"b","name":"pay","content":"SEEN"}`, holds: `outcome is unknown.*"user".*SEEN`},
		"an id for a name": {url: vllm,
			messages: ask + "," + call(`"name":"pay",`) + `,{"role":"tool","name":"call_7f2e","content":"SEEN"}`, lacks: `"user".*"user"`},
		"a result under the user's role": {url: vllm, messages: ask + "," + call(`"name":"pay",`) +
			`,{"role":"user","tool_call_id":"a","content":"SEEN"}`, holds: `\{"role":"tool","tool_call_id":"a","content":"SEEN"\}\]`},
		"a result under the role function": {url: vllm, messages: ask + "," + call(`"name":"pay",`) +
			`,{"role":"function","tool_call_id":"a","content":"SEEN"}`, holds: `\{"role":"tool","tool_call_id":"a","content":"SEEN"\}\]`},
		"a result in a message of the role tool": {url: "https://api.anthropic.com/v1/messages", model: "claude-opus-5", messages: ask +
			`,{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},` +
			`{"role":"tool","content":[{"type":"tool_result","tool_use_id":"a","content":"SEEN"}]}`, holds: `"user"[^}]*SEEN`, lacks: `"tool"|unknown`},
		"a lone late system turn": {url: vllm, model: "qwen3.5-9b", messages: ask + `,{"role":"system","content":"s"}`, holds: `"system".*"user"`},
		"two empty last replies": {
			url: "https://api.anthropic.com/v1/messages", model: "claude-sonnet-4-5", opts: []provider.Option{provider.Minimal()},
			messages: ask + strings.Repeat(`,{"role":"assistant","content":[]}`, 2), holds: `"assistant"`, lacks: `"assistant".*"assistant"`,
		},
	} {
		out, _ := sanitizeFor(t, c.url, `{"model":"`+c.model+`","messages":[`+c.messages+`]}`, c.opts...)
		assert.Regexp(t, c.holds, out, name)
		if c.lacks != "" {
			assert.NotRegexp(t, c.lacks, out, name)
		}
	}
}

func TestClaudeOnVertexTakes30MB(t *testing.T) {
	body := `{"messages":[{"role":"user","content":"` + strings.Repeat("a", 30_000_000) + `"}]}`
	_, report := sanitizeFor(t, onVertex, body)
	assert.Equal(t, 30_000_000, report.OverLimit)
}

func TestDocumentsCountAmongManyImagesInTheClouds(t *testing.T) {
	var wide bytes.Buffer
	require.NoError(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 2100, 8))))
	picture := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + base64.StdEncoding.EncodeToString(wide.Bytes()) + `"}},`
	body := `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":[` + strings.Repeat(picture,
		20) + `{"type":"text","text":"q"}]},{"role":"assistant","content":"r"},` +
		`{"role":"user","content":[{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"JVBERi0="}}]}]}`
	for address, counts := range map[string]bool{
		onVertex: true, onBedrock + "anthropic.claude-sonnet-4-6/invoke": true, "https://api.anthropic.com/v1/messages": false,
	} {
		_, report := sanitizeFor(t, address, body, provider.Minimal())
		assert.Equal(t, counts, changedBy(report, "images"), address)
	}
}

func TestConverseLimitsDocumentsByModelAndFormat(t *testing.T) {
	data := strings.Repeat("A", 6_400_000)
	for model, refused := range map[string]string{
		"anthropic.claude-3-7-sonnet-20250219-v1:0": "pdf docx csv", "anthropic.claude-sonnet-4-6": "docx csv", "amazon.nova-pro-v1:0": "csv",
		"arn:aws:bedrock:us-east-1:1:application-inference-profile%2Fa": "csv",
	} {
		for _, format := range []string{"pdf", "docx", "csv"} {
			body := `{"messages":[{"role":"user","content":[{"text":"q"},{"document":{"format":"` + format + `","name":"a","source":{"bytes":"` +
				data + `"}}}]}]}`
			_, report := sanitizeFor(t, onBedrock+model+"/converse", body, provider.Minimal())
			assert.Equal(t, strings.Contains(refused, format), changedBy(report, "document-size"), "%s for %s", format, model)
		}
	}
}

func TestGPTOSSIsInvokedWithChatCompletions(t *testing.T) {
	for _, path := range []string{
		"openai.gpt-oss-20b-1:0/invoke", "arn:aws:bedrock:us-east-1::foundation-model%2Fopenai.gpt-oss-120b-1:0/invoke-with-response-stream",
	} {
		_, report := sanitizeFor(t, onBedrock+path, `{"messages":[{"role":"user","content":"q"}]}`)
		assert.Equal(t, provider.ChatCompletions, report.Target.API, path)
	}
}
