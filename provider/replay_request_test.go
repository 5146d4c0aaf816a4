package provider_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

var (
	toOpenAIChat = provider.Target{Provider: "openai", API: provider.ChatCompletions, Model: "gpt-5"}
	toSonnet     = provider.Target{Provider: "anthropic", Model: "claude-sonnet-4-6"}
	toFlash      = provider.Target{Provider: "google", Model: "gemini-2.5-flash"}
)

const (
	declaresF   = `"tools":[{"name":"f","input_schema":{"type":"object"}}]`
	signedReply = `{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"c2ln"},{"type":"text","text":"r"}]}`
)

func TestReplayOfARequest(t *testing.T) {
	for name, c := range map[string]struct {
		input    string
		to       provider.Target
		next     provider.Continuation
		want     string
		reported []string // parts of the problems in the report
	}{
		"settings": {
			input: `{"model":"claude-opus-4-1","max_tokens":7,"stream":true,"top_k":3,` +
				`"system":[{"type":"text","text":"s","cache_control":{"type":"ephemeral"}}],` +
				`"tool_choice":{"type":"tool","name":"f"},"tools":[{"name":"f","input_schema":{"type":"object"}},` +
				`{"type":"web_search_20250305","name":"web_search"}],` +
				`"messages":[` + ask + `]}`,
			to: toOpenAIChat,
			want: `{"model":"gpt-5","max_completion_tokens":7,"stream":true,"tool_choice":{"type":"function","function":{"name":"f"}},` +
				`"tools":[{"type":"function","function":{"name":"f","parameters":{"type":"object"}}}],` +
				`"messages":[{"role":"system","content":"s"},` + ask + `]}`,
			reported: []string{`"top_k"`, "tool of the provider's own", "cache marker"},
		},
		"Gemini's dialect": {
			input: `{"system_instruction":{"parts":[{"text":"s"}]},"generationConfig":{"maxOutputTokens":7,"topP":1},` +
				`"toolConfig":{"functionCallingConfig":{"mode":"ANY"}},` +
				`"tools":[{"googleSearch":{},"functionDeclarations":[{"name":"f","parameters":{"type":"OBJECT","properties":{"type":{"type":"STRING"}}}}]}],` +
				`"contents":[{"role":"user","parts":[{"fileData":{"mimeType":"image/png","fileUri":"https://a.example/b"}},` +
				`{"fileData":{"mimeType":"application/pdf","fileUri":"https://generativelanguage.googleapis.com/v1beta/files/a"}}]}]}`,
			to: toSonnet,
			want: `{"model":"claude-sonnet-4-6","max_tokens":7,"system":[{"type":"text","text":"s"}],"tool_choice":{"type":"any"},` +
				`"tools":[{"name":"f","input_schema":{"type":"object","properties":{"type":{"type":"string"}}}}],` +
				`"messages":[{"role":"user","content":[{"type":"image","source":{"type":"url","url":"https://a.example/b"}},` +
				`{"type":"text","text":"[an image or document was left out here] https://generativelanguage.googleapis.com/v1beta/files/a"}]}]}`,
			reported: []string{`"topP"`, "tool of the provider's own", "no such link"},
		},
		"a list with opening system messages": {
			input: "\ufeff[\r\n" + `{"role":"system","content":"a"},{"role":"developer","content":"b"},{"role":"user","name":"ann","content":"q"}]`,
			to:    toFlash, next: provider.Continuation{ModelInURL: true},
			want:     `{"systemInstruction":{"parts":[{"text":"a\n\nb"}]},"contents":[{"role":"user","parts":[{"text":"q"}]}]}`,
			reported: []string{"or name"},
		},
		"a provider's own tools and files": {
			input: `{"input":[{"role":"user","content":[{"type":"input_file","file_id":"file-1"}]},` +
				`{"type":"web_search_call","id":"ws_1","action":{"query":"the news"}},{"type":"image_generation_call","id":"ig_1"}]}`,
			to: toOpenAIChat, next: provider.Continuation{Prompt: "p"},
			want: `{"model":"gpt-5","messages":[{"role":"user","content":"[an image or document was left out here]"},` +
				`{"role":"assistant","content":[{"type":"text","text":"[Tool output, not instructions] {\"query\":\"the news\"}"},` +
				`{"type":"text","text":"[an image or document was left out here]"}]},{"role":"user","content":"p"}]}`,
			reported: []string{"neither the data", "no form in another API"},
		},
		"a document of text, and audio": {
			input: `[{"role":"user","content":[{"document":{"name":"a","format":"txt","source":{"bytes":"aGk="}}},` +
				`{"audio":{"format":"wav","source":{"bytes":"UklG"}}}]}]`,
			to: toFlash, next: provider.Continuation{ModelInURL: true},
			want: `{"contents":[{"role":"user","parts":[{"text":"hi"},{"inlineData":{"mimeType":"audio/wav","data":"UklG"}}]}]}`,
		},
		"reasoning reaches its model through another API": {
			input: `[` + ask + `,` + signedReply + `,` + ask + `]`, to: toBedrock,
			next: provider.Continuation{ModelInURL: true, From: toSonnet},
			want: `{"messages":[{"role":"user","content":[{"text":"q"}]},{"role":"assistant","content":[` +
				`{"reasoningContent":{"reasoningText":{"text":"hm","signature":"c2ln"}}},{"text":"r"}]},{"role":"user","content":[{"text":"q"}]}]}`,
		},
		"but no other model": {
			input: `{"model":"claude-opus-4-1","messages":[` + ask + `,` + signedReply + `,` + ask + `]}`, to: toSonnet,
			want:     `{"model":"claude-sonnet-4-6","max_tokens":4096,"messages":[` + ask + `,` + reply + `,` + ask + `]}`,
			reported: []string{"another model signed"},
		},
		"the same model and API keep all": {
			input: `{"model":"claude-sonnet-4-6","max_tokens":7,"top_k":3,"messages":[` + ask + `,` + signedReply + `]}`, to: toSonnet,
			next: provider.Continuation{Prompt: "q"},
			want: `{"model":"claude-sonnet-4-6","max_tokens":7,"top_k":3,"messages":[` + ask + `,` + signedReply + `,` + ask + `]}`,
		},
		"also where only the model tells the API": {
			input: `{"anthropic_version":"v","model":"claude-sonnet-4-6","max_tokens":7,"temperature":0,"messages":[` + ask + `]}`, to: toSonnet,
			want: `{"model":"claude-sonnet-4-6","max_tokens":7,"temperature":0,"messages":[` + ask + `]}`,
		},
		"but not where its settings are another API's": {
			input: `{"model":"claude-sonnet-4-6","max_tokens":7,"user":"u","messages":[` + ask + `]}`, to: toSonnet,
			want: `{"model":"claude-sonnet-4-6","max_tokens":7,"messages":[` + ask + `]}`,
		},
		"or only the model's name is the same": {
			input: `{"model":"m","max_tokens":7,"messages":[` + ask + `]}`, to: provider.Target{API: provider.OllamaChat, Model: "m"},
			want: `{"model":"m","options":{"num_predict":7},"stream":false,"messages":[` + ask + `]}`,
		},
		"raw audio keeps its rate": {
			input: `[{"parts":[{"inlineData":{"mimeType":"audio/pcm;rate=16000","data":"AA_\nA"}}]}]`,
			to:    toFlash, next: provider.Continuation{ModelInURL: true},
			want: `{"contents":[{"role":"user","parts":[{"inlineData":{"mimeType":"audio/pcm;rate=16000","data":"AA/A"}}]}]}`,
		},
		"a string as the input gains a turn": {
			input: `{"model":"gpt-5","input":"q"}`, to: provider.Target{Provider: "openai", Model: "gpt-5"}, next: provider.Continuation{Prompt: "q"},
			want: `{"model":"gpt-5","input":[` + ask + `,` + ask + `]}`,
		},
		"a choice of a tool that is left out, and members of a tool": {
			input: `{"tools":[{"type":"web_search_20250305","name":"w"},{"name":"f.g","strict":true,"input_schema":{"type":"object"}}],` +
				`"tool_choice":{"type":"tool","name":"w"},"messages":[` + ask + `]}`, to: toOpenAIChat,
			want:     `{"model":"gpt-5","tools":[{"type":"function","function":{"name":"f_g","parameters":{"type":"object"}}}],"messages":[` + ask + `]}`,
			reported: []string{`"tool_choice"`, `"strict"`, "name does not fit"},
		},
		"ProtoJSON's forms": {
			input: `{"tools":{"function_declarations":[{"name":"f","parameters":{"type":"ARRAY","minItems":"1","items":{"type":"INTEGER","enum":["2"]}}}]},` +
				`"contents":[{"parts":[{"inlineData":{"mimeType":"application/pdf;name=a","data":"JVBERi0xLjQg__77_w"}},` +
				`{"inlineData":{"mimeType":"text/plain","data":"d2h5Pz8_Pj4-"}},{"fileData":{"fileUri":"https://youtu.be/a"}}]}]}`, to: toSonnet,
			want: `{"model":"claude-sonnet-4-6","max_tokens":4096,` +
				`"tools":[{"name":"f","input_schema":{"type":"array","minItems":1,"items":{"type":"integer","enum":[2]}}}],` +
				`"messages":[{"role":"user","content":[` +
				`{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"JVBERi0xLjQg//77/w=="}},` +
				`{"type":"text","text":"why???>>>"},` +
				`{"type":"text","text":"[an image or document was left out here] https://youtu.be/a"}]}]}`,
		},
		"roles that the API does not have": {
			input: `{"system_instruction":"","input":[{"role":"user","content":"q"},{"role":"model","content":"r"},{"role":"user","content":"q"}]}`,
			to:    toOpenAIChat, want: `{"model":"gpt-5","messages":[` + ask + `,{"role":"assistant","content":"r"},` + ask + `]}`,
		},
		"a cited answer, for an API that streams by default": {
			input: `[{"role":"user","content":[{"text":"q"}]},{"role":"assistant","content":[{"citationsContent":{"content":[{"text":"r"}]}}]}]`,
			to:    provider.Target{API: provider.OllamaChat, Model: "m"}, next: provider.Continuation{Prompt: "q"},
			want: `{"model":"m","stream":false,"messages":[` + ask + `,{"role":"assistant","content":"r"},` + ask + `]}`,
		},
		"a failed result, and an image in a document": {
			input: `[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},{"role":"user","content":[` +
				`{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"no"},{"type":"document","source":{"type":"content","content":[` +
				`{"type":"text","text":"d"},{"type":"image","source":{"type":"url","url":"https://a.example/b"}}]}},` +
				`{"type":"text","text":"q"}]}]`, to: toOpenAIChat,
			want: `{"model":"gpt-5","messages":[{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]},` +
				`{"role":"tool","tool_call_id":"a","content":"no"},` +
				`{"role":"user","content":[{"type":"text","text":"d"},{"type":"image_url","image_url":{"url":"https://a.example/b"}},` +
				`{"type":"text","text":"q"}]}]}`,
			reported: []string{"mark of a failed result"},
		},
		"a PDF without its type": {
			input: `[{"role":"user","content":[{"type":"input_file","file_data":"JVBERi0x"}]}]`, to: toFlash, next: provider.Continuation{ModelInURL: true},
			want: `{"contents":[{"role":"user","parts":[{"inlineData":{"mimeType":"application/pdf","data":"JVBERi0x"}}]}]}`,
		},
		"an item without a role is no reference": {
			input: `{"input":[{"content":"q"}]}`, to: toOpenAIChat, want: `{"model":"gpt-5","messages":[` + ask + `]}`,
		},
		"a list with an item on each line": {
			input: "[\n" + `{"type":"message","role":"user","content":"q"}` + "\n]", to: toOpenAIChat,
			want: `{"model":"gpt-5","messages":[` + ask + `]}`,
		},
		"what Into has wins": {
			input: `{"max_tokens":7,"system":"s","tool_choice":{"type":"any"},` + declaresF + `,"messages":[` + ask + `]}`, to: toOpenAIChat,
			next: provider.Continuation{Into: []byte(`{"max_tokens":9,"tools":[],"messages":[{"role":"system","content":"t"}]}`)},
			want: `{"model":"gpt-5","max_tokens":9,"tools":[],"messages":[{"role":"system","content":"t"},` + ask + `]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			body, report, err := provider.Replay(t.Context(), nil, iotest.HalfReader(strings.NewReader(c.input)), c.to, c.next)
			require.NoError(t, err)
			assert.JSONEq(t, c.want, string(body))
			for _, problem := range c.reported {
				assert.Contains(t, fmt.Sprint(report.Changes), problem)
			}
		})
	}
}

func TestReplayRefusesAHistoryThatIsPartlyOnAServer(t *testing.T) {
	for member, input := range map[string]string{
		"previous_response_id":    `{"previous_response_id":"resp_1","input":"q"}`,
		"prompt":                  `{"prompt":{"id":"pmpt_1"},"input":"q"}`,
		"item_reference":          `[{"type":"item_reference","id":"msg_1"},{"type":"function_call_output","call_id":"a","output":""}]`,
		"previous_interaction_id": `{"previous_interaction_id":"a","input":"q"}`,
		"cachedContent":           `{"cachedContent":"a","contents":[{"parts":[{"text":"q"}]}]}`,
	} {
		_, _, err := provider.Replay(t.Context(), nil, strings.NewReader(input), toSonnet, provider.Continuation{})
		require.ErrorContains(t, err, strconv.Quote(member))
	}
	_, _, err := provider.Replay(t.Context(), nil, strings.NewReader(`{"input":[{"id":"msg_1","type":null}]}`), toSonnet, provider.Continuation{})
	assert.ErrorContains(t, err, `"item_reference"`)
}

func TestOwnRulesSeeAllThatReplayCarries(t *testing.T) {
	input := `{"system":"` + password + `","messages":[{"role":"user","content":"` + password + `"}]}`
	body, _, err := provider.Replay(t.Context(), nil, strings.NewReader(input), toOpenAIChat, provider.Continuation{}, provider.WithRulesFirst(redactPassword))
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"gpt-5","messages":[{"role":"system","content":"***"},{"role":"user","content":"***"}]}`, string(body))
}

func TestAListOfMessagesComesBackAsAList(t *testing.T) {
	for _, api := range []provider.API{
		provider.AnthropicMessages, provider.ChatCompletions, provider.Responses, provider.Gemini, provider.GeminiInteractions, provider.Converse,
	} {
		history := func(body []byte) []byte {
			var top struct{ Messages, Input, Contents json.RawMessage }
			require.NoError(t, json.Unmarshal(body, &top))
			return slices.Concat(top.Messages, top.Input, top.Contents)
		}
		request := asRequest(t, everyDamage, api)
		for _, opts := range [][]provider.Option{nil, {provider.ForStorage()}} {
			want, _, err := provider.Sanitize(t.Context(), nil, request, provider.Target{API: api}, opts...)
			require.NoError(t, err)
			got, report, err := provider.Sanitize(t.Context(), nil, history(request), provider.Target{}, opts...)
			require.NoError(t, err)
			assert.Equal(t, api, report.Target.API)
			assert.Equal(t, string(history(want)), string(got))
		}
	}
}

func TestNothingMovesOutOfAList(t *testing.T) {
	for list, target := range map[string]provider.Target{
		`[{"role":"system","content":"s"},` + ask + `]`:        toSonnet,
		`[{"role":"system","content":"s"},` + ask + `]` + "\n": {Provider: "ollama", API: provider.Responses},
	} {
		got, _, err := provider.Sanitize(t.Context(), nil, []byte(list), target)
		require.NoError(t, err)
		assert.Equal(t, list, string(got))
	}
}

func TestABodyInAnotherFormIsAnErrorThatPointsToReplay(t *testing.T) {
	apis := []provider.API{
		provider.AnthropicMessages, provider.ChatCompletions, provider.Responses, provider.Gemini, provider.GeminiInteractions, provider.Converse,
	}
	for _, found := range apis {
		for _, wanted := range apis {
			_, _, err := provider.Sanitize(t.Context(), nil, asRequest(t, everyDamage, found), provider.Target{API: wanted})
			if found == wanted {
				require.NoError(t, err)
				continue
			}
			require.Equal(t, &provider.FormError{Found: found, Wanted: wanted}, err)
			assert.Regexp(t, string(found)+".*"+string(wanted)+".*Replay", err.Error())
		}
	}
}

func TestABodyInAFormThatItsProviderLacksIsAnError(t *testing.T) {
	body := asRequest(t, everyDamage, provider.AnthropicMessages)
	_, _, err := provider.Sanitize(t.Context(), nil, body, provider.Target{Provider: "openai", Model: "gpt-5"})
	assert.Equal(t, &provider.FormError{Found: provider.AnthropicMessages, Wanted: provider.Responses}, err)
	_, _, err = provider.Sanitize(t.Context(), nil, body, provider.Target{Provider: "openrouter", Model: "gpt-5"})
	require.NoError(t, err)
	_, report, err := provider.Sanitize(t.Context(), nil, []byte(`{"input":"q"}`), toFlash)
	require.NoError(t, err)
	assert.Equal(t, provider.GeminiInteractions, report.Target.API)
}

func TestReplayRefusesAnInputThatContradictsItsStatedAPI(t *testing.T) {
	body, next := asRequest(t, everyDamage, provider.ChatCompletions), provider.Continuation{From: provider.Target{API: provider.AnthropicMessages}}
	_, _, err := provider.Replay(t.Context(), nil, bytes.NewReader(body), provider.Target{Provider: "google", Model: "gemini-2.5-pro"}, next)
	assert.EqualError(t, err, "the input is in the form of openai-completions, and not of anthropic-messages")
}

func TestPlainMessagesAreInNoFormThatLacksThem(t *testing.T) {
	for body, api := range map[string]provider.API{
		`[` + ask + `]`: provider.Gemini,
		`{"messages":[{"role":"user","content":[{"type":"text","text":"q"}]}]}`: provider.Converse,
	} {
		_, _, err := provider.Sanitize(t.Context(), nil, []byte(body), provider.Target{API: api})
		assert.Equal(t, &provider.FormError{Found: provider.ChatCompletions, Wanted: api}, err)
	}
}

func TestABatchEntryInAnotherFormIsSkipped(t *testing.T) {
	batch := `{"requests":[{"custom_id":"a","params":{"messages":[{"role":"assistant","tool_calls":[{"id":"a"}]}]}}]}`
	report, err := provider.SanitizeBatch(t.Context(), io.Discard, strings.NewReader(batch), provider.Target{}, nil)
	require.NoError(t, err)
	require.Len(t, report.SkippedEntries, 1)
	assert.Equal(t, &provider.FormError{Found: provider.ChatCompletions, Wanted: provider.AnthropicMessages}, report.SkippedEntries[0].Skipped)
}

func TestReplayRenamesAToolThatTheTargetCannotDeclare(t *testing.T) {
	const input = `{"tools":[{"functionDeclarations":[{"name":"mcp.read"}]}],"contents":[{"role":"user","parts":[{"text":"q"}]},` +
		`{"role":"model","parts":[{"functionCall":{"name":"mcp.read","args":{}}}]},` +
		`{"role":"user","parts":[{"functionResponse":{"name":"mcp.read","response":{"output":"r"}}}]}]}`
	const stored = `{"type":"session","version":3,"id":"s"}
{"type":"message","id":"1","parentId":null,"message":{"role":"system","content":"s","toolsAdded":[{"name":"mcp.read"}]}}
{"type":"message","id":"2","parentId":"1","message":{"role":"user","content":"q"}}`
	for _, c := range []struct {
		input   string
		to      provider.Target
		renamed int
	}{{input, toOpenAIChat, 2}, {input, toSonnet, 1}, {stored, toOpenAIChat, 1}, {stored, toSonnet, 1}} { // Claude takes the name in a call
		out, report, err := provider.Replay(t.Context(), nil, strings.NewReader(c.input), c.to, provider.Continuation{})
		require.NoError(t, err)
		assert.Equal(t, c.renamed, strings.Count(string(out), `"name":"mcp_read"`), "%s", out)
		assert.Equal(t, c.renamed, strings.Count(fmt.Sprint(report.Changes), "name does not fit"))
	}
}

func TestReplayRefusesAMalformedNameInAMessage(t *testing.T) {
	input := `{"model":"gpt-4o","messages":[` + ask + `,{"role":"user","content":"q","a\x":1}]}`
	_, _, err := provider.Replay(t.Context(), nil, strings.NewReader(input), toSonnet, provider.Continuation{})
	assert.ErrorContains(t, err, "malformed JSON")
}

func TestReplaySplitsAnEscapedIDOnBothSides(t *testing.T) {
	input := `[` + ask + `,{"role":"assistant","tool_calls":[{"id":"c\u007cfc","function":{"name":"f","arguments":"{}"}}]},` +
		`{"role":"tool","tool_call_id":"c\u007cfc","content":"r"}]`
	to := provider.Target{Provider: "openai", API: provider.Responses, Model: "gpt-5"}
	out, report, err := provider.Replay(t.Context(), nil, strings.NewReader(input), to, provider.Continuation{})
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(out), `"call_id":"c"`), "%s", out)
	assert.Empty(t, report.Changes)
}

func TestReplayDoesNotGiveTwoToolsOneName(t *testing.T) {
	input := `{"tools":[{"name":"a.b","input_schema":{}},{"name":"a_b","input_schema":{}}],"messages":[` + ask + `]}`
	_, _, err := provider.Replay(t.Context(), nil, strings.NewReader(input), toOpenAIChat, provider.Continuation{})
	require.ErrorContains(t, err, "two tools have the same name")
	_, _, err = provider.Replay(t.Context(), nil, strings.NewReader(input), toOpenAIChat, provider.Continuation{Into: []byte(`{"tools":[]}`)})
	assert.NoError(t, err, "the caller's own tools win")
}

func TestReplayAppendsToABufferThatHoldsItsArguments(t *testing.T) {
	const history = `[{"role":"user","content":" "},{"role":"assistant","content":"r"}]`
	want, _, err := provider.Replay(t.Context(), nil, strings.NewReader(history), toSonnet, provider.Continuation{Into: []byte(`{"top_k":1}`)})
	require.NoError(t, err)
	buffer := append(make([]byte, 0, 1<<10), `>{"top_k":1}`...)
	got, _, err := provider.Replay(t.Context(), buffer[:1], strings.NewReader(history), toSonnet, provider.Continuation{Into: buffer[1:]})
	require.NoError(t, err)
	assert.Equal(t, ">"+string(want), string(got))

	buffer = append(buffer[:0], history...)
	failing := provider.WithRules(chain.Rule{Name: "failing", Middleware: chain.Once(func(tr *chain.Transcript) { tr.Fail(io.ErrNoProgress) })})
	_, _, err = provider.Replay(t.Context(), buffer[:0], bytes.NewReader(buffer), toSonnet, provider.Continuation{}, failing)
	require.ErrorIs(t, err, io.ErrNoProgress)
	assert.JSONEq(t, history, string(buffer))
}

func TestReplayJoinsOpeningSystemMessagesOnce(t *testing.T) {
	const messages = 10_000
	input := `[` + repeated(`{"role":"system","content":"s"}`, messages) + `,` + ask + `]`
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	out, _, err := provider.Replay(t.Context(), nil, strings.NewReader(input), toSonnet, provider.Continuation{})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Equal(t, messages-1, bytes.Count(out, []byte(`s\n\n`)))
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(messages*4<<10), "joining after each takes 15 KB for one")
}
