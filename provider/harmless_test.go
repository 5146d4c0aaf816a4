package provider_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

const (
	ask        = `{"role":"user","content":"q"}`
	ollamaURL  = "http://localhost:11434/api/chat"
	llamaURL   = "http://localhost:8080/v1"
	gatewayURL = "https://gateway.example.com/v1/chat/completions"
	geminiBase = "https://generativelanguage.googleapis.com/v1beta/models/"
)

func widePNG(t *testing.T, width int) string {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 2))))
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

func claude(members, messages string) string {
	return `{"model":"claude-opus-5",` + members + `"messages":[` + messages + `]}`
}

func chatWith(model, members, messages string) string {
	return `{"model":"` + model + `",` + members + `"messages":[` + messages + `]}`
}

func TestWhatWeDoNotKnowOrWasAskedForStays(t *testing.T) {
	wide := widePNG(t, 1500)
	picture := `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,` + wide + `"}}]}`
	tool := func(properties string) string {
		return `"tools":[{"type":"function","function":{"name":"f","parameters":{"properties":{` + properties + `}}}}],`
	}
	reasoned := ask + `,{"role":"assistant","content":"r","reasoning_content":"hm"},` + ask
	for name, c := range map[string][2]string{
		"a setting in a user turn": {messagesURL, claude("", `{"role":"user","content":[],"next_year":{"a":1}}`)},
		"a reply of pictures":      {gatewayURL, chatWith("m", "", ask+`,{"role":"assistant","content":null,"images":[1]},`+ask)},
		"a partial reply": {"https://api.moonshot.ai/v1/chat/completions",
			chatWith("kimi-k3", "", ask+`,{"role":"assistant","content":"","partial":true}`)},
		"a resumed blank": {messagesURL,
			claude(`"resumption":{"token":"t"},`, ask+`,{"role":"assistant","content":[{"type":"text","text":"r"},{"type":"text","text":" "}]}`)},
		"a repeated key":            {chatURL, chatWith("gpt-5", "", `{"role":"user","content":"","content":"REAL"}`)},
		"a tool with start and end": {chatURL, chatWith("gpt-5", tool(`"startX":{},"startY":{}`), picture)},
		"a tool with a coordinate":  {chatURL, chatWith("gpt-5", tool(`"coordinate": {}`), picture)},
		"high detail":               {chatURL, chatWith("gpt-5", "", strings.Replace(picture, `{"url"`, `{"detail":"high","url"`, 1))},
		"Qwen's switch":             {gatewayURL, chatWith("qwen3.6", `"chat_template_kwargs":{"preserve_thinking":true},`, reasoned)},
		"Grok behind a gateway":     {gatewayURL, chatWith("x-ai/grok-5", "", reasoned)},
		"Claude on a local port": {llamaURL + "/messages", claude(`"thinking":{"type":"adaptive"},`,
			ask+`,{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},`+
				`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"1"},{"type":"text","text":"q"}]}`)},
		"GPT on a local port": {llamaURL + "/responses", `{"model":"gpt-5.5","input":[` + ask + `,{"type":"web_search_call","id":"ws_1"}]}`},
		"a two-digit version": {messagesURL, chatWith("claude-opus-4-10", "", ask+`,{"role":"system","content":"s"}`)},
		"Ollama's nameless result": {ollamaURL,
			chatWith("m", "", ask+`,{"role":"assistant","content":"","tool_calls":[{"function":{"name":"f","arguments":{}}}]},{"role":"tool","content":"1"}`)},
		"Ollama loads a model": {ollamaURL, `{"model":"m"}`},
	} {
		out, _ := fix(t, c[0], c[1])
		assert.Equal(t, c[1], out, name)
	}
}

func TestMinimalModeTrustsNoPort(t *testing.T) {
	body := chatWith("gemma-3-27b", "", ask+","+ask)
	out, _ := fix(t, llamaURL+"/chat/completions", body, provider.Minimal())
	assert.Equal(t, body, out)
}

func TestRepairsReachEveryPlace(t *testing.T) {
	huge := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + widePNG(t, 8200) + `"}}`
	bad := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}`
	document := func(block string) string {
		return `{"type":"document","source":{"type":"content","content":[` + block + `]}}`
	}
	lostCall := `{"role":"model","parts":[{"functionCall":{"name":"f"}}]}`
	for name, c := range map[string]struct{ url, body, holds, lacks string }{
		"an image in a document": {messagesURL, claude("", `{"role":"user","content":[`+document(huge)+`]}`), "image/jpeg", "image/png"},
		"no image in a fetched page": {messagesURL, claude("", ask+`,{"role":"assistant","content":[{"type":"server_tool_use","id":"s"},`+
			`{"type":"web_fetch_tool_result","tool_use_id":"s","content":{"content":`+document(bad)+`}}]}`),
			`"content":[{"type":"text","text":"[image omitted`, "AAAA"},
		"a reference to a lost image": {geminiURL,
			`{"contents":[` + lostCall + `,{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"p":{"$ref":"a"}},` +
				`"parts":[{"inlineData":{"mimeType":"image/png","data":"AAAA","displayName":"a"}}]}}]}]}`, `"omitted":"a"`, "$ref"},
		"merged members": {messagesURL, claude("", ask+`,{"role":"user","content":"p","next_year":1}`), `"next_year":1`, `"content":"p"`},
		"a slid member": {messagesURL, claude("", ask+`,{"role":"assistant","content":"r"},{"role":"system","content":"s","clear_at":"x"},`+ask),
			`"clear_at":"x"`, `"x"},{"role":"user"`},
		"a trigger is last": {responsesURL, `{"model":"gpt-5.2","input":[{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},` +
			`{"type":"compaction_trigger"}]}`, `have run."},{"type":"compaction_trigger"}]`, "Continue"},
		"Gemini's count": {geminiBase + "gemini-2.5-pro:countTokens", `{"generateContentRequest":{"contents":[` + lostCall + `]}}`, "functionResponse",
			"Tool call"},
		"Bedrock's count": {strings.Replace(converseURL, "/converse", "/count-tokens", 1),
			`{"input":{"converse":{"toolConfig":{"tools":[{}]},` +
				`"messages":[{"role":"assistant","content":[{"toolUse":{"toolUseId":"a","name":"f","input":{}}}]}]}}}`, "toolResult", "Tool call"},
		"GPT behind a gateway": {gatewayURL, chatWith("openai/gpt-5.2", "", ask+`,{"role":"assistant","content":"r","tool_calls":[]}`), `"r"`, "tool_calls"},
		"a distilled model": {llamaURL + "/chat/completions",
			chatWith("Qwen3.5-27B-Claude-4.6-Opus-Distilled", "", ask+`,{"role":"developer","content":"s"}`), `[{"role":"system","content":"s"}`, "developer"},
		"Ollama's parts": {ollamaURL, chatWith("m", "",
			`{"role":"user","content":[{"type":"text","text":"q"},{"type":"image_url","image_url":{"url":"data:image/png;base64,`+widePNG(t, 2)+`"}}]}`),
			`"content":"q","images":["iVBOR`, "image_url"},
	} {
		out, _ := fix(t, c.url, c.body)
		assert.Contains(t, out, c.holds, name)
		assert.NotContains(t, out, c.lacks, name)
		again, _ := fix(t, c.url, out)
		assert.Equal(t, out, again, name)
	}
}

func TestAMergeReportsAMemberThatItCannotKeep(t *testing.T) {
	_, report := fix(t, messagesURL, claude("", `{"role":"user","content":"q","a":1},{"role":"user","content":"p","a":2}`))
	assert.True(t, slices.ContainsFunc(report.Changes, func(c chain.Change) bool { return c.Action == chain.Dropped }))
}

func TestIDsFollowThePairs(t *testing.T) {
	const (
		calls = `{"contents":[{"role":"user","parts":[{"text":"q"}]},{"role":"model","parts":[` +
			`{"functionCall":{"id":"a","name":"f"}},{"functionCall":{"id":"a","name":"g"}}]},{"role":"user","parts":[`
		idless, second = `{"functionResponse":{"name":"f","response":{}}}`, `{"functionResponse":{"id":"a","name":"g","response":{}}}`
	)
	for _, results := range []string{idless + "," + second, second + "," + idless} {
		out, _ := fix(t, geminiURL, calls+results+"]}]}")
		ids := regexp.MustCompile(`"id":"(\w+)","name":"g"`).FindAllStringSubmatch(out, -1)
		require.Len(t, ids, 2)
		assert.Equal(t, ids[0][1], ids[1][1])
		assert.NotEqual(t, "a", ids[0][1])
		again, _ := fix(t, geminiURL, out)
		assert.Equal(t, out, again)
	}
	out, _ := fix(t, messagesURL, claude("", ask+`,{"role":"assistant","content":[{"type":"tool_use","id":"a.1","name":"f","input":{}}]},`+
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a.1","status":"running"}]},{"role":"assistant","content":"r"},`+
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a.1"}]}`))
	assert.NotContains(t, out, "a.1")
	assert.Equal(t, 2, strings.Count(out, "tool_result"))
}
