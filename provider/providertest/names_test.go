package providertest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider/providertest"
)

// toolLoops has one valid request for each API, with a call and its result.
var toolLoops = map[string]string{
	"/v1/messages": `{"model":"m","messages":[{"role":"user","content":"a"},
		{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"f","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"b"}]}]}`,
	"/v1/chat/completions": `{"model":"m","messages":[{"role":"user","content":"a"},
		{"role":"assistant","content":"x","tool_calls":[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"c","content":"b"}]}`,
	"/v1/responses": `{"model":"m","input":[{"role":"user","content":"a"},
		{"type":"function_call","call_id":"c","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"c","output":"b"}]}`,
	"/v1/models/m:generateContent": `{"model":"m","contents":[{"role":"user","parts":[{"text":"a"}]},
		{"role":"model","parts":[{"functionCall":{"name":"f"}}]},{"role":"user","parts":[{"function_response":{"name":"f"}}]}]}`,
	"/v1/interactions": `{"model":"m","input":[{"type":"user_input","content":[{"type":"text","text":"a"}]},
		{"type":"function_call","id":"c","name":"f","arguments":{}},{"type":"function_result","call_id":"c","result":"b"}]}`,
	"/model/m/converse": `{"model":"m","toolConfig":{"tools":[{}]},"messages":[{"role":"user","content":[{"text":"a"}]},
		{"role":"assistant","content":[{"toolUse":{"toolUseId":"c","name":"f","input":{}}}]},
		{"role":"user","content":[{"toolResult":{"toolUseId":"c","content":[{"json":{}}]}}]}]}`,
	"/api/chat": `{"model":"m","messages":[{"role":"user","content":"a"},
		{"role":"assistant","content":"x","tool_calls":[{"function":{"name":"f","arguments":{}}}]},{"role":"tool","tool_name":"f","content":"b"}]}`,
}

func TestEachFakeTakesOnlyItsOwnAPI(t *testing.T) {
	for path := range toolLoops {
		for origin, body := range toolLoops {
			err := providertest.Check("http://localhost"+path, []byte(body))
			assert.Equal(t, origin == path, err == nil, "a request for %s, sent to %s: %v", origin, path, err)
		}
	}
}

func TestNamesThatAnAPILacks(t *testing.T) {
	const openAI, other, google = "https://api.openai.com/v1/", "https://llm.example.com/v1/", "http://localhost/models/m:generateContent"
	user := func(block string) string { return `{"messages":[{"role":"user","content":[` + block + `]}]}` }
	for _, test := range []struct{ url, body, breaks string }{
		{openAI + "chat/completions", user(`{"type":"novel"}`), "chat/unknown-block"},
		{other + "chat/completions", user(`{"type":"novel"}`), ""},
		{other + "chat/completions", user(`{"type":"tool_result"}`), "chat/unknown-block"},
		{openAI + "chat/completions", user(`{"type":"thinking"}`), "chat/unknown-block"},
		{other + "chat/completions", user(`{"type":"thinking"}`), ""},
		{openAI + "chat/completions", `{"system":"s","messages":[{"role":"user","content":"a"}]}`, "chat/unknown-member"},
		{openAI + "chat/completions", `{"novel":1,"messages":[{"role":"user","content":"a","images":[]}]}`, ""},
		{openAI + "chat/completions", `{"messages":[{"role":"model","content":"a"}]}`, "chat/unknown-role"},
		{openAI + "responses", `{"input":[{"role":"assistant","content":"a","tool_calls":[]}]}`, "responses/unknown-member"},
		{openAI + "responses", `{"input":[{"type":"thought"}]}`, "responses/unknown-item"},
		{other + "responses", `{"messages":[]}`, "responses/unknown-member"},
		{"http://localhost/v1/messages", user(`{"type":"tool_result","content":[{"type":"image_url"}]}`), "anthropic/unknown-block"},
		{"http://localhost/model/m/converse", user(`{"type":"text","text":"a"}`), "bedrock/unknown-block"},
		{google, `{"contents":{"parts":{"type":"text","text":"a"}}}`, "gemini/unknown-block"},
		{google, `{"system_instruction":{},"contents":{"parts":{"file_data":{},"video_metadata":{}}}}`, ""},
	} {
		t.Run(test.url+test.body, func(t *testing.T) {
			assertBreaks(t, providertest.Check(test.url, []byte(test.body)), strings.Fields(test.breaks)...)
		})
	}
}
