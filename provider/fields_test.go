package provider_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider"
)

// Each field fix of the catalog, and each variant of the rule unusable-reasoning, is applied to a target
// that needs it.
func TestMembersThatTargetsAreStrictAbout(t *testing.T) {
	const (
		groq  = "https://api.groq.com/openai/v1/chat/completions"
		codex = "https://chatgpt.com/backend-api/codex/responses"
		model = "https://bedrock-runtime.us-east-1.amazonaws.com/model/"
		reply = `{"type":"message","role":"assistant","content":"r"}`
		call  = `{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}`
	)
	messages := func(list string) string { return `{"messages":[` + list + `]}` }
	input := func(list string) string { return `{"input":[` + list + `]}` }
	contents := func(list string) string { return `{"contents":[` + list + `]}` }
	thought := func(block string) string {
		return messages(`{"role":"user","content":[{"text":"q"}]},{"role":"assistant","content":[` + block + `{"text":"r"}]}`)
	}
	for name, c := range map[string]struct{ url, in, want string }{
		"empty calls":       {chatURL, messages(`{"role":"assistant","content":"r","tool_calls":[]}`), messages(`{"role":"assistant","content":"r"}`)},
		"null content":      {chatURL, messages(`{"role":"user","content":null}`), messages(`{"role":"user","content":""}`)},
		"reasoning_content": {groq, messages(`{"role":"assistant","content":"r","reasoning_content":"hm"}`), messages(`{"role":"assistant","content":"r"}`)},
		"a client's members": {groq, messages(`{"role":"user","content":"q","status":"done","provider_specific_fields":{}}`),
			messages(`{"role":"user","content":"q"}`)},
		"status of reasoning": {responsesURL, input(`{"type":"reasoning","summary":[],"status":"completed"},` + reply),
			input(`{"type":"reasoning","summary":[]},` + reply)},
		"no summary": {responsesURL, input(`{"type":"reasoning"},` + reply), input(`{"type":"reasoning","summary":[]},` + reply)},
		"input text of the assistant": {responsesURL, input(`{"role":"assistant","content":[{"type":"input_text","text":"r"}]}`),
			input(`{"role":"assistant","content":[{"type":"output_text","text":"r"}]}`)},
		"no output": {responsesURL, input(call + `,{"type":"function_call_output","call_id":"a"}`),
			input(call + `,{"type":"function_call_output","call_id":"a","output":""}`)},
		"system on Codex":     {codex, input(`{"role":"system","content":"s"}`), input(`{"role":"developer","content":"s"}`)},
		"assistant on Gemini": {geminiURL, contents(`{"role":"assistant","parts":[{"text":"r"}]}`), contents(`{"role":"model","parts":[{"text":"r"}]}`)},
		"system on Gemini":    {geminiURL, contents(`{"role":"system","parts":[{"text":"q"}]}`), contents(`{"role":"user","parts":[{"text":"q"}]}`)},
		"a signature for gpt-oss": {model + "openai.gpt-oss-120b-1:0/converse",
			thought(`{"reasoningContent":{"reasoningText":{"text":"hm","signature":"s"}}},`),
			thought(`{"reasoningContent":{"reasoningText":{"text":"hm"}}},`)},
		"reasoning for R1": {model + "us.deepseek.r1-v1:0/converse", thought(`{"reasoningContent":{"reasoningText":{"text":"hm"}}},`), thought("")},
		"reasoning of another provider": {responsesURL, input(`{"type":"reasoning","summary":[],"content":[{"type":"reasoning_text","text":"hm"}]},` + reply),
			input(reply)},
		"reasoning that is only an id": {responsesURL, `{"store":false,"input":[{"type":"reasoning","id":"rs_1","summary":[]},` + reply + `]}`,
			`{"store":false,"input":[` + reply + `]}`},
	} {
		t.Run(name, func(t *testing.T) {
			out, _ := fix(t, c.url, c.in, provider.Minimal())
			assert.Equal(t, c.want, out)
		})
	}
}
