package provider_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func TestAlwaysTakesOnlyWhatItsStepIsAbout(t *testing.T) {
	const body = `{"model":"m","messages":[
		{"role":"user","content":[{"type":"text","text":"SAID"},{"type":"image","source":{"type":"url","url":"https://example.com/OLD.png"}},
			{"type":"document","source":{"type":"url","url":"https://example.com/DOCUMENT.pdf"}}]},
		{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"SIGNATURE"},{"type":"NEW_KIND","text":"found"},
			{"type":"tool_use","id":"toolu_LONG_ID_01","name":"f","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_LONG_ID_01",
			"content":[{"type":"image","source":{"type":"url","url":"https://example.com/LATEST.png"}}]}]}]}`
	for step, gone := range map[string]string{
		"no-images": "OLD LATEST", "no-older-images": "OLD", "no-documents": "DOCUMENT", "no-reasoning": "SIGNATURE",
		"known-blocks": "NEW_KIND", "short-ids": "LONG_ID", "alternate-roles": "",
	} {
		out, _, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{API: provider.AnthropicMessages}, provider.Minimal(),
			provider.Always(step))
		require.NoError(t, err, step)
		for marker := range strings.FieldsSeq("SAID OLD LATEST DOCUMENT SIGNATURE NEW_KIND LONG_ID") {
			assert.Equal(t, !strings.Contains(gone, marker), bytes.Contains(out, []byte(marker)), "%s in the output of %s", marker, step)
		}
	}
}

func TestAlwaysSparesTheRefusal(t *testing.T) {
	always := provider.Always(provider.AlwaysNames()...)
	sent, report := trip(t, post(t, "https://llm.example.com/v1/messages", strings.NewReader(lostResult(t))), always)
	require.NoError(t, report.Skipped)
	assert.NotContains(t, sent, "tool_use")

	req := post(t, "https://llm.example.com/v1/messages", strings.NewReader(lostResult(t)))
	sent, _ = trip(t, req.WithContext(chain.ContextWithout(t.Context(), "tools-as-text")), always)
	assert.Contains(t, sent, "tool_use")
}

func TestAlwaysAppliesToASession(t *testing.T) {
	const stored = `{"type":"session","version":3,"id":"s"}
{"type":"message","id":"1","parentId":null,"message":{"role":"user","content":"a"}}
{"type":"message","id":"2","parentId":"1","message":{"role":"assistant","content":[{"type":"toolCall","id":"a_very_long_id","name":"f","arguments":{}}],` +
		`"provider":"openai","api":"openai-completions","model":"m"}}
{"type":"message","id":"3","parentId":"2","message":{"role":"toolResult","toolCallId":"a_very_long_id","toolName":"f","content":[{"type":"text","text":"b"}]}}
`
	var out bytes.Buffer
	_, err := provider.SanitizeSession(t.Context(), &out, strings.NewReader(stored), provider.Target{}, provider.Always("short-ids", "no-system"))
	require.NoError(t, err)
	assert.Contains(t, out.String(), "toolResult")
	assert.NotContains(t, out.String(), "a_very_long_id")
}

func TestAlwaysRefusesAWrongName(t *testing.T) {
	_, _, err := provider.Sanitize(t.Context(), nil, []byte(lostResult(t)), provider.Target{}, provider.Always("short-id"))
	require.ErrorContains(t, err, `there is no step "short-id"`)
}
