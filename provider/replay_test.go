package provider_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="

var (
	toClaude  = provider.Target{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-6"}
	toBedrock = provider.Target{Provider: "amazon-bedrock", API: provider.Converse, Model: "us.anthropic.claude-sonnet-4-6"}
	toChat    = provider.Target{Provider: "openai", API: provider.ChatCompletions, Model: "gpt-4.1"}
	toGPT     = provider.Target{Provider: "openai", API: provider.Responses, Model: "gpt-5.2"}
	toCodex   = provider.Target{Provider: "openai-codex", API: provider.CodexResponses, Model: "gpt-5.2"}
	toGemini  = provider.Target{Provider: "google", API: provider.Gemini, Model: "gemini-3-pro-preview"}
	toSteps   = provider.Target{Provider: "google", API: provider.GeminiInteractions, Model: "gemini-3-pro-preview"}

	replayTargets = []provider.Target{toClaude, toBedrock, toChat, toGPT, toCodex, toGemini, toSteps}
)

// replay calls provider.Replay, and checks that the request is valid JSON and needs no further repair.
func replay(t *testing.T, stored string, target provider.Target, next provider.Continuation) string {
	t.Helper()
	body, _, err := provider.Replay(t.Context(), nil, strings.NewReader(stored), target, next)
	require.NoError(t, err)
	require.True(t, json.Valid(body), "not JSON: %s", body)
	_, report, err := provider.Sanitize(t.Context(), nil, body, target)
	require.NoError(t, err)
	assert.Empty(t, report.Changes, "%s", body)
	return string(body)
}

func replyBy(model provider.Target, blocks string) string {
	return fmt.Sprintf(`"role":"assistant","provider":%q,"api":%q,"model":%q,"content":[%s]`, model.Provider, model.API, model.Model, blocks)
}

// toolLoop returns a session in which a model's reply has the given blocks and then a tool call.
func toolLoop(model provider.Target, blocks, id, callMembers string) string {
	return storedSession(`"role":"user","content":"question"`,
		replyBy(model, blocks+`{"type":"toolCall","id":"`+id+`","name":"read","arguments":{"path":"a"}`+callMembers+`}`),
		`"role":"toolResult","toolCallId":"`+id+`","toolName":"read","content":[{"type":"text","text":"found"}]`)
}

func assertInOrder(t *testing.T, body string, parts ...string) {
	t.Helper()
	rest := body
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		require.True(t, found, "%s is missing or out of order in %s", part, body)
	}
}

func TestReplayWritesEachAPI(t *testing.T) {
	for target, want := range map[provider.Target]string{
		toClaude: `{"model":"claude-sonnet-4-6","max_tokens":4096,"messages":[{"role":"user","content":"question"},
			{"role":"assistant","content":[{"type":"text","text":"look"},{"type":"tool_use","id":"call1","name":"read","input":{"path":"a"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"call1","content":"found"}]}]}`,
		toBedrock: `{"messages":[{"role":"user","content":[{"text":"question"}]},
			{"role":"assistant","content":[{"text":"look"},{"toolUse":{"toolUseId":"call1","name":"read","input":{"path":"a"}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"call1","content":[{"text":"found"}]}}]}]}`,
		toChat: `{"model":"gpt-4.1","messages":[{"role":"user","content":"question"},
			{"role":"assistant","content":"look","tool_calls":[{"id":"call1","type":"function","function":{"name":"read","arguments":"{\"path\":\"a\"}"}}]},
			{"role":"tool","tool_call_id":"call1","content":"found"}]}`,
		toGPT: `{"model":"gpt-5.2","input":[{"role":"user","content":"question"},
			{"type":"message","role":"assistant","content":[{"type":"output_text","text":"look","annotations":[]}]},
			{"type":"function_call","call_id":"call_1","name":"read","arguments":"{\"path\":\"a\"}"},
			{"type":"function_call_output","call_id":"call_1","output":"found"}]}`,
		toSteps: `{"model":"gemini-3-pro-preview","input":[{"type":"user_input","content":[{"type":"text","text":"question"}]},
			{"type":"thought","signature":"skip_thought_signature_validator"},{"type":"model_output","content":[{"type":"text","text":"look"}]},
			{"type":"function_call","id":"call1","name":"read","arguments":{"path":"a"}},
			{"type":"function_result","call_id":"call1","name":"read","result":"found"}]}`,
		toGemini: `{"contents":[{"role":"user","parts":[{"text":"question"}]},
			{"role":"model","parts":[{"text":"look"},
				{"functionCall":{"id":"call1","name":"read","args":{"path":"a"}},"thoughtSignature":"skip_thought_signature_validator"}]},
			{"role":"user","parts":[{"functionResponse":{"id":"call1","name":"read","response":{"output":"found"}}}]}]}`,
	} {
		// Converse wants tools declared, or the calls become text.
		var next provider.Continuation
		if target == toBedrock {
			const tools = `"toolConfig":{"tools":[{"toolSpec":{"name":"read"}}]}`
			next.Into, want = []byte("{"+tools+"}"), "{"+tools+","+want[1:]
		}
		id := regexp.MustCompile(`call_?1`).FindString(want) // an id that this API accepts unchanged
		got := replay(t, toolLoop(provider.Target{Model: "other"}, `{"type":"text","text":"look"},`, id, ""), target, next)
		assert.JSONEq(t, want, got, got)
	}
}

func TestReplayCarriesEverythingOver(t *testing.T) {
	const image = `{"type":"image","mimeType":"image/png","data":"` + onePixel + `"}`
	stored := storedSession(
		`"role":"compactionSummary","summary":"the past"`,
		`"role":"user","content":[{"type":"text","text":"say \"é\""},`+image+`,{"type":"hologram"}]`,
		replyBy(toChat, `{"type":"toolCall","id":"c1","name":"read","arguments":{"path":"a.png"}},`+
			`{"type":"toolCall","id":"lost","name":"read","arguments":{}}`),
		`"role":"toolResult","toolCallId":"c1","toolName":"read","content":[{"type":"text","text":"found"},`+image+`],"details":{"k":"private"}`,
		replyBy(toChat, `{"type":"text","text":"a dot"}`),
		`"role":"bashExecution","command":"make","output":"no rule","exitCode":2`,
		`"role":"bashExecution","command":"private","excludeFromContext":true`,
		`"role":"branchSummary","summary":"a detour"`,
		`"role":"custom","customType":"x","content":"a note"`,
		`"role":"martian","content":"private"`,
		replyBy(toChat, `{"type":"text","text":"last reply"}`),
	)
	for _, target := range replayTargets {
		t.Run(string(target.API), func(t *testing.T) {
			into := `{"thinking":{"type":"adaptive"},"toolConfig":{"tools":[{"toolSpec":{"name":"read"}}]}}`
			body := replay(t, stored, target, provider.Continuation{Into: []byte(into), Prompt: "and then?"})
			assertInOrder(t, body, "the past", `say \"é\"`, onePixel, "a.png", onePixel, "a dot",
				"$ make", "no rule", "Exit status 2", "a detour", "a note", "last reply", "and then?")
			assertInOrder(t, body, "a.png", "found", "a dot")
			assert.Equal(t, 2, strings.Count(body, "lost"), "a call and its result: %s", body)
			assert.NotRegexp(t, "private|hologram", body)
			assertInOrder(t, replay(t, stored, target, provider.Continuation{Into: []byte(into)}), "last reply", `"user`)
		})
	}
}

func TestReplayGivesReasoningOnlyToItsMaker(t *testing.T) {
	const signature = "U0lHTkVE"
	item, err := json.Marshal(`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + signature + `"}`)
	require.NoError(t, err)
	thinking := func(signature string) string {
		return `{"type":"thinking","thinking":"pondering","thinkingSignature":` + signature + `},`
	}
	others := []provider.Target{toClaude, toGPT, toGemini}
	others[0].Model, others[1].Model, others[2].Model = "claude-opus-4-5", "gpt-5.1", "gemini-3-flash-preview"
	for name, c := range map[string]struct {
		stored string
		takers []provider.Target
	}{
		"signed":    {toolLoop(toClaude, thinking(`"`+signature+`"`), "c1", ""), []provider.Target{toClaude, toBedrock}},
		"redacted":  {toolLoop(toClaude, `{"type":"redacted_thinking","data":"`+signature+`"},`, "c1", ""), []provider.Target{toClaude, toBedrock}},
		"encrypted": {toolLoop(toGPT, thinking(string(item)), "call_1|fc_1", ""), []provider.Target{toGPT, toCodex}},
		"thought":   {toolLoop(toGemini, "", "c1", `,"thoughtSignature":"`+signature+`"`), []provider.Target{toGemini, toSteps}},
	} {
		var takers []provider.Target
		for _, target := range append(others, replayTargets...) {
			body := replay(t, c.stored, target, provider.Continuation{Into: []byte(`{"toolConfig":{"tools":[{}]}}`)})
			if strings.Contains(body, signature) {
				takers = append(takers, target)
			} else {
				assert.NotContains(t, body, "pondering", name)
			}
		}
		assert.Equal(t, c.takers, takers, name)
	}
}

func TestReplayWritesAStoredDetailOfReasoningOnce(t *testing.T) {
	router := provider.Target{Provider: "openrouter", API: provider.ChatCompletions, Model: "openai/gpt-5.2"}
	stored := toolLoop(router, "", "a", `,"thoughtSignature":"{\"type\":\"reasoning.encrypted\",\"data\":\"e\"}"`)
	body := replay(t, stored, router, provider.Continuation{})
	assert.Contains(t, body, `"reasoning_details":[{"type":"reasoning.encrypted","data":"e"}]`)
	assert.NotContains(t, body, "extra_content")
}

func TestReplaySplitsPairedIDs(t *testing.T) {
	const reasoning = `{"type":"thinking","thinking":"",` +
		`"thinkingSignature":"{\"type\":\"reasoning\",\"id\":\"rs_1\",\"summary\":[],\"encrypted_content\":\"e\"}"},` +
		`{"type":"text","text":"look","textSignature":"msg_1"},`
	stored := toolLoop(toGPT, reasoning, "call_1|fc_1", "")
	for _, target := range replayTargets {
		assert.NotContains(t, replay(t, stored, target, provider.Continuation{}), "|", target)
	}
	own, codex := replay(t, stored, toGPT, provider.Continuation{}), replay(t, stored, toCodex, provider.Continuation{})
	assertInOrder(t, own, `"id":"rs_1"`, `"id":"msg_1"`, `"id":"fc_1"`)
	assert.NotContains(t, codex, `"id"`)
	assert.Contains(t, codex, `"store":false`)
	for _, body := range []string{own, codex} {
		assert.Equal(t, 2, strings.Count(body, `"call_id":"call_1"`), body)
	}
}

func TestReplayInto(t *testing.T) {
	stored := storedSession(`"role":"user","content":"question"`, replyBy(toClaude, `{"type":"text","text":"answer"}`))
	for name, c := range map[string]struct {
		target provider.Target
		next   provider.Continuation
		want   []string
	}{
		"its members stay": {toClaude, provider.Continuation{Into: []byte(`{"system":"s","max_tokens":9}`)},
			[]string{`"system":"s"`, `"max_tokens":9`, "question"}},
		"its messages lead": {toChat, provider.Continuation{Into: []byte(`{"messages":[{"role":"system","content":"s"}]}`)},
			[]string{`"system"`, "question", "answer"}},
		"its string input":    {toGPT, provider.Continuation{Into: []byte(`{"input":"earlier"}`)}, []string{"earlier", "question"}},
		"it names the model":  {provider.Target{API: provider.ChatCompletions}, provider.Continuation{Into: []byte(`{"model":"m"}`)}, []string{`"model":"m"`}},
		"the target's wins":   {toChat, provider.Continuation{Into: []byte(`{"model":"m"}`)}, []string{`"model":"gpt-4.1"`}},
		"the session's model": {provider.Target{Provider: "anthropic"}, provider.Continuation{}, []string{`"model":"claude-sonnet-4-6"`}},
		"the model in the URL": {provider.Target{Provider: "anthropic-vertex", Model: "claude-opus-4-5"}, provider.Continuation{ModelInURL: true},
			[]string{"vertex-2023-10-16"}},
		"an envelope": {provider.Target{Provider: "google-gemini-cli", Model: "gemini-2.5-pro"}, provider.Continuation{},
			[]string{`"request":{"contents":[`}},
	} {
		t.Run(name, func(t *testing.T) { assertInOrder(t, replay(t, stored, c.target, c.next), c.want...) })
	}
	for problem, into := range map[string]string{"the body to replay into": `{"a":`, "needs the model": `{}`} {
		out, _, err := provider.Replay(t.Context(), []byte("kept"), strings.NewReader(stored), provider.Target{API: provider.Gemini},
			provider.Continuation{Into: []byte(into)})
		require.ErrorContains(t, err, problem)
		assert.Equal(t, "kept", string(out))
	}
}

func TestReplayWithholdsReasoningOfAnUnnamedModel(t *testing.T) {
	stored := storedSession(`"role":"assistant","content":[{"type":"thinking","thinking":"t","thinkingSignature":"c2ln"},{"type":"text","text":"reply"}]`)
	out, _, err := provider.Replay(t.Context(), nil, strings.NewReader(stored), provider.Target{Provider: "anthropic", Model: "claude-opus-5"},
		provider.Continuation{})
	require.NoError(t, err)
	assert.Contains(t, string(out), "reply")
	assert.NotContains(t, string(out), "c2ln")
}
