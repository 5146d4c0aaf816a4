package provider_test

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/codec/converse"
	"github.com/turnwash/turnwash/codec/gemini"
	"github.com/turnwash/turnwash/codec/interactions"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// storedSession returns a session file, in version 1 of pi's format, that holds these messages.
func storedSession(messages ...string) string {
	var stored strings.Builder
	stored.WriteString(`{"type":"session","id":"s"}` + "\n")
	for _, message := range messages {
		if strings.HasPrefix(message, `"type"`) {
			stored.WriteString("{" + message + "}\n")
		} else {
			stored.WriteString(`{"type":"message","message":{` + message + "}}\n")
		}
	}
	return stored.String()
}

var everyDamage = storedSession(
	`"role":"assistant","content":[{"type":"text","text":"opens"}]`,
	`"role":"assistant","content":[{"type":"thinking","thinking":"unsigned"},{"type":"text","text":"adjacent","thought_signature":"msg_1!"}]`,
	`"role":"user","content":[{"type":"text","text":" "},{"type":"text","text":"asks"}]`,
	`"role":"user","content":"adjacent"`,
	`"role":"assistant","provider":"openclaw","model":"delivery-mirror","content":[{"type":"text","text":"mirror"}]`,
	`"role":"assistant","stopReason":"length","content":[{"type":"thinking","thinking":"cut","thinkingSignature":"c2ln"}]`,
	`"role":"assistant","model":"other","content":[{"type":"thinking","thinking":"foreign","signature":"c2ln"},`+
		`{"type":"toolCall","id":"a.1","name":"f","arguments":{}},{"type":"toolCall","id":"b","name":"f"}]`,
	`"role":"user","content":"interrupts"`,
	`"role":"assistant","stopReason":"error","content":[]`,
	`"role":"user","content":"again"`,
	`"role":"assistant","content":[{"type":"text","text":"ends"},{"type":"thinking","thinking":"trails","thinkingSignature":"c2ln"}]`,
)

var matrix = []struct {
	row    string
	target provider.Target
	// These are exactly the rules that must change everyDamage, apart from the rules that every target gets.
	session, request string
}{
	{"Responses", provider.Target{Provider: "openai", API: provider.Responses, Model: "gpt-5.2"},
		"call-ids foreign-reasoning orphan-reasoning pair-tool-calls", "pair-tool-calls"},
	{"Chat", provider.Target{Provider: "vllm", API: provider.ChatCompletions, Model: "gemma-4-27b"},
		"earlier-reasoning empty-turns pair-tool-calls", "call-arguments earlier-reasoning empty-turns pair-tool-calls"},
	{"Chat with reasoning", provider.Target{Provider: "vllm", API: provider.ChatCompletions, Model: "gemma-4-27b", Reasoning: true},
		"empty-turns pair-tool-calls", "call-arguments empty-turns pair-tool-calls"},
	{"Gemini", provider.Target{Provider: "google", API: provider.Gemini, Model: "gemini-2.5-pro"},
		"call-ids empty-turns merge-model-turns pair-tool-calls signature-encoding user-first",
		"call-ids empty-turns merge-model-turns pair-tool-calls signature-encoding user-first"},
	{"Interactions", provider.Target{Provider: "google", API: provider.GeminiInteractions, Model: "gemini-3.8-flash"},
		"pair-tool-calls", "call-arguments pair-tool-calls prefill thought-first user-first"},
	{"Claude on Antigravity", provider.Target{Provider: "google-antigravity", API: provider.Gemini, Model: "claude-sonnet-4-5"},
		"call-ids empty-turns merge-model-turns pair-tool-calls signature-encoding signature-spelling unsigned-thinking user-first",
		"call-ids empty-turns merge-model-turns pair-tool-calls signature-encoding unsigned-thinking user-first"},
	{"Anthropic", provider.Target{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-6"},
		"call-ids empty-turns foreign-reasoning merge-user-turns pair-tool-calls unsigned-thinking",
		"call-arguments call-ids empty-turns merge-user-turns pair-tool-calls prefill thinking-last unsigned-thinking"},
	{"Messages of another vendor", provider.Target{Provider: "zai", API: provider.AnthropicMessages, Model: "glm-5"},
		"call-ids empty-turns merge-user-turns pair-tool-calls",
		"call-arguments call-ids empty-turns merge-user-turns pair-tool-calls"},
	{"Converse", provider.Target{Provider: "amazon-bedrock", API: provider.Converse, Model: "us.anthropic.claude-sonnet-4-5"},
		"call-ids foreign-reasoning pair-tool-calls stream-errors unsigned-thinking",
		"alternate-roles call-arguments call-ids empty-turns pair-tool-calls thinking-last unsigned-thinking"},
	{"Mistral", provider.Target{Provider: "together", API: provider.ChatCompletions, Model: "mistralai/Devstral-Small"},
		"call-ids earlier-reasoning empty-turns pair-tool-calls",
		"call-ids earlier-reasoning empty-turns fields pair-tool-calls reply-after-results"},
	{"Gemini on OpenRouter", provider.Target{Provider: "openrouter", API: provider.ChatCompletions, Model: "google/gemini-2.5-pro"},
		"earlier-reasoning empty-turns pair-tool-calls signature-encoding", "earlier-reasoning empty-turns pair-tool-calls"},
	{"Claude on OpenRouter", provider.Target{Provider: "openrouter", API: provider.ChatCompletions, Model: "anthropic/claude-sonnet-4.5"},
		"call-ids empty-turns pair-tool-calls unsigned-thinking", "call-arguments call-ids earlier-reasoning empty-turns pair-tool-calls prefill"},
	{"anything else", provider.Target{Provider: "unheard-of", API: "its-own", Model: "m"}, "", ""},
}

func TestMatrix(t *testing.T) {
	for _, c := range matrix {
		t.Run(c.row, func(t *testing.T) {
			report, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(everyDamage), c.target)
			require.NoError(t, err)
			assertFired(t, report, "blank-text bookkeeping-turns cut-off-reasoning malformed-calls "+c.session)
			if c.target.API.Known() {
				_, report, err = provider.Sanitize(t.Context(), nil, asRequest(t, everyDamage, c.target.API), c.target)
				require.NoError(t, err)
				assertFired(t, report, "blank-text "+c.request)
			}
		})
	}
}

func assertFired(t *testing.T, report provider.Report, rules string) {
	t.Helper()
	var fired []string
	for _, change := range report.Changes {
		fired = append(fired, change.Rule)
	}
	slices.Sort(fired)
	assert.Equal(t, strings.Join(slices.Sorted(strings.FieldsSeq(rules)), " "), strings.Join(slices.Compact(fired), " "))
}

// asRequest converts a session to a request without repairing it.
func asRequest(t *testing.T, stored string, api provider.API) []byte {
	t.Helper()
	parse := map[provider.API]func([]byte) (codec.Request, error){
		provider.AnthropicMessages: anthropic.Parse, provider.ChatCompletions: chat.Parse, provider.Responses: responses.Parse,
		provider.Gemini: gemini.Parse, provider.Converse: converse.Parse, provider.GeminiInteractions: interactions.Parse,
	}[api]
	rest := `{"reasoning":{"effort":"high"}}`
	if api == provider.Converse {
		rest = `{"toolConfig":{"tools":[{}]}}`
	}
	request, err := parse([]byte(rest))
	require.NoError(t, err)
	defer request.Release()
	s, err := session.Open(t.Context(), strings.NewReader(stored), 0)
	require.NoError(t, err)
	defer s.Close()
	body, err := request.Compose(nil, func(sink chain.Stage) error { return s.Stream(t.Context(), sink, codec.Run{}, session.View{}) }, nil)
	require.NoError(t, err)
	return body
}

func TestResponsesKeepsOrderAndThoughtSignatures(t *testing.T) {
	var out bytes.Buffer
	_, err := provider.SanitizeSession(t.Context(), &out, strings.NewReader(everyDamage), matrix[0].target)
	require.NoError(t, err)
	assert.Contains(t, out.String(), `"thought_signature":"msg_1!"`)
	inOrder := []string{"opens", "adjacent", "asks", "adjacent", "aborted", "interrupts", "again", "ends"}
	assert.Regexp(t, "(?s)^[^\n]*"+strings.Join(inOrder, ".*"), out.String())
}

func TestASessionTakesItsLastModel(t *testing.T) {
	stored := storedSession(
		`"role":"assistant","provider":"anthropic","api":"anthropic-messages","model":"claude-opus-5","content":"a"`,
		`"type":"model_change","provider":"mistral","modelId":"devstral"`,
	)
	report, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(stored), provider.Target{})
	require.NoError(t, err)
	assert.Equal(t, provider.Target{Provider: "mistral", API: provider.ChatCompletions, Model: "devstral"}, report.Target)
}

func TestRulesOutsideTheMatrixReachTheirTargets(t *testing.T) {
	_, report, err := provider.Sanitize(t.Context(), nil, []byte(`{"system":[{"text":""}],"messages":[]}`), provider.Target{API: provider.Converse})
	require.NoError(t, err)
	assertFired(t, report, "blank-system")

	_, report, err = provider.Sanitize(t.Context(), nil,
		[]byte(`{"contents":[{"parts":[{"text":"go"}]},{"role":"model","parts":[{"functionCall":{"name":"f"}}]},`+
			`{"parts":[{"functionResponse":{"name":"f","response":{}}},{"text":"and"}]}]}`), provider.Target{API: provider.Gemini})
	require.NoError(t, err)
	assertFired(t, report, "separate-text")

	stored := storedSession(`"role":"user","content":"hi","provenance":{"kind":"inter_session"}`)
	report, err = provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(stored), provider.Target{})
	require.NoError(t, err)
	assertFired(t, report, "provenance")
}

func TestPlaceholdersCanBeReplaced(t *testing.T) {
	out, _, err := provider.Sanitize(t.Context(), nil, []byte(lostResult(t)), provider.Target{},
		provider.WithPlaceholders(provider.Placeholders{MissingResult: "Ergebnis fehlt."}))
	require.NoError(t, err)
	assert.Contains(t, string(out), `"content":"Ergebnis fehlt."`)
}

func TestAMessageOfAnUnknownEntryTypeIsReported(t *testing.T) {
	stored := storedSession(`"type":"Message","message":{"role":"user","content":"hi"}`)
	report, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(stored), provider.Target{})
	require.NoError(t, err)
	assertFired(t, report, "unreadable-lines")
}

func TestConverseServerCallsGetFittingIDsToo(t *testing.T) {
	const pair = `{"toolUse":{"toolUseId":"a|b","type":"server_tool_use"}},{"toolResult":{"toolUseId":"a|b","type":"code_result"}}`
	body := `{"toolConfig":{"tools":[{}]},"messages":[{"role":"user","content":[{"text":"go"}]},{"role":"assistant","content":[` + pair + "," + pair + `]}]}`
	out, _, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{API: provider.Converse})
	require.NoError(t, err)
	ids := regexp.MustCompile(`"toolUseId":"\w+"`).FindAllString(string(out), -1)
	require.Len(t, ids, 4)
	assert.Equal(t, []string{ids[0], ids[0], ids[2], ids[2]}, ids)
	assert.NotEqual(t, ids[0], ids[2])
}
