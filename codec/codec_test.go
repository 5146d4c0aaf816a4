package codec_test

import (
	"cmp"
	"fmt"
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
)

type format struct {
	parse func([]byte) (codec.Request, error)
	// body contains the text "target" once. Its unusual spacing, escapes and numbers must survive
	// an edit.
	body  string
	turns []string
	// history names the member that holds the messages. composed is the expected value of that
	// member when the turns of the Anthropic body are written in this format.
	history, composed string
}

var formats = map[string]format{
	"anthropic": {
		parse: anthropic.Parse,
		body: `{ "top_p":1.0E0, "messages" : [
 {"content":"target" , "role":"user"},
 {"role":"assistant","content":[{"type":"thinking","thinking":"\u00e9","signature":"s"}, {"type":"tool_use","id":"a","name":"f","input":{"n":1}}]},
 {"role":"user","content":[ {"type":"tool_result","tool_use_id":"a","is_error":true,"content":"no"},
 {"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}} ]}
] }`,
		turns:   []string{"user: text(target)", "assistant: thinking(é)* call(a)", "result(a)!: text(no)", "user: image"},
		history: "messages",
		composed: `[{"role":"user","content":"target"},{"role":"assistant","content":[{"type":"thinking","thinking":"é","signature":"s"},
{"type":"tool_use","id":"a","name":"f","input":{"n":1}}]},
{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"no"},
{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}]`,
	},
	"chat": {
		parse: chat.Parse,
		body: `{ "top_p":1.0E0, "messages" : [
 {"role":"developer","content":"a\/b"}, {"role":"function","content":"old"},
 {"role":"user","content":[ {"text":"target","type":"text"}, {"type":"image_url","image_url":{"url":"u:"}}, {"type":"novel"} ]},
 {"role":"assistant","content":null,"reasoning_content":"x","tool_calls":[ {"id":"a","function":{"name":"f","arguments":"{ }"}} ]},
 {"role":"tool","tool_call_id":"a","content":{"n":1}}
] }`,
		turns:   []string{"system: text(a/b)", "other:", "user: text(target) image other", "assistant: thinking(x) call(a)", `result(a): data({"n":1})`},
		history: "messages",
		composed: `[{"role":"user","content":"target"},
{"role":"assistant","reasoning_content":"é","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{\"n\":1}"}}]},
{"role":"tool","tool_call_id":"a","content":"no"},{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}]`,
	},
	"responses": {
		parse: responses.Parse,
		body: `{ "top_p":1.0E0, "input" : [
 {"role":"user","content":"a\/b"},
 {"type":"reasoning","summary":[ ],"encrypted_content":"s"}, {"type":"web_search_call"},
 {"type":"message","role":"assistant","content":[ {"type":"output_text","text":"target"} , {"type":"refusal"} ]},
 {"type":"function_call","call_id":"a"}, {"type":"function_call_output","call_id":"a","output":"1"}, {"type":"mcp_approval_response"}
] }`,
		turns:   []string{"user: text(a/b)", "assistant: thinking()* other text(target) other call(a)", "result(a): text(1)", "other:"},
		history: "input",
		composed: `[{"role":"user","content":"target"},{"type":"function_call","call_id":"a","name":"f","arguments":"{\"n\":1}"},
{"type":"function_call_output","call_id":"a","output":"no"},
{"role":"user","content":[{"type":"input_image","detail":"auto","image_url":"data:image/png;base64,AAAA"}]}]`,
	},
	"gemini": {
		parse: gemini.Parse,
		body: `{ "n":1.0E0, "request": {"contents" : [
 {"parts":[ {"text":"target"}, {"inline_data":{"mime_type":"image\/png","data":"AAAA"}}, {"fileData":{}} ]},
 {"role":"model","parts":[{"text":"x","thought":true}, {"function_call":{"name":"f"},"thought_signature":"s"}, {"executableCode":{}}]},
 {"role":"function","parts":[ {"functionResponse":{"name":"f","response":{"n":1}}} ]}
]} }`,
		turns:   []string{"user: text(target) image file", "assistant: thinking(x) call()* other", `result(): data({"n":1})`},
		history: "contents",
		composed: `[{"role":"user","parts":[{"text":"target"}]},{"role":"model","parts":[{"thought":true,"text":"é","thoughtSignature":"s"},
{"functionCall":{"id":"a","name":"f","args":{"n":1}}}]},
{"role":"user","parts":[{"functionResponse":{"id":"a","response":{"error":"no"}}}]},
{"role":"user","parts":[{"inlineData":{"mimeType":"image/png","data":"AAAA"}}]}]`,
	},
	"interactions": {
		parse: interactions.Parse,
		body: `{ "n":1.0E0, "input" : [
 {"type":"user_input","content":[ {"type":"text","text":"a\/b"}, {"type":"image","uri":"u:"}, {"type":"video"} ]}, {"type":"novel"},
 {"type":"thought","signature":"s"}, {"type":"google_search_call","id":"g"}, {"type":"google_search_result","call_id":"g"}, {"type":"novel"},
 {"content":[ {"type":"text","text":"target"} , {"type":"novel"} ],"type":"model_output"},
 {"type":"function_call","id":"a"}, {"type":"function_result","call_id":"a","is_error":true,"result":{"n":1}}, {"type":"system_input"}
] }`,
		turns: []string{
			"user: text(a/b) image file", "other:", "assistant: thinking()* server-call(g) server-result(g) other text(target) other call(a)",
			`result(a)!: data({"n":1})`, "system:",
		},
		history: "input",
		composed: `[{"type":"user_input","content":[{"type":"text","text":"target"}]},{"type":"thought","signature":"s","summary":[{"type":"text","text":"é"}]},
{"type":"function_call","id":"a","name":"f","arguments":{"n":1}},{"type":"function_result","call_id":"a","is_error":true,"result":"no"},
{"type":"user_input","content":[{"type":"image","mime_type":"image/png","data":"AAAA"}]}]`,
	},
	"converse": {
		parse: converse.Parse,
		body: `{ "n":1.0E0, "messages" : [
 {"role":"user","content":[ {"text":"a\/b"}, {"document":{"name":"d"}}, {"cachePoint":{}} ]},
 {"role":"assistant","content":[{"reasoningContent":{"redactedContent":"s"}}, {"toolUse":{"toolUseId":"a"}}]},
 {"role":"user","content":[ {"toolResult":{"toolUseId":"a","status":"error","content":[ {"json":[1]}, {"text":"target"} ]}} ]}
] }`,
		turns:   []string{"user: text(a/b) file other", "assistant: thinking()* call(a)", "result(a)!: data([1]) text(target)"},
		history: "messages",
		composed: `[{"role":"user","content":[{"text":"target"}]},
{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"é","signature":"s"}}},{"toolUse":{"toolUseId":"a","name":"f","input":{"n":1}}}]},
{"role":"user","content":[{"toolResult":{"toolUseId":"a","status":"error","content":[{"text":"no"}]}},
{"image":{"format":"png","source":{"bytes":"AAAA"}}}]}]`,
	},
}

func (f format) open(t *testing.T, body string) codec.Request {
	t.Helper()
	request, err := f.parse([]byte(body))
	require.NoError(t, err)
	t.Cleanup(request.Release)
	return request
}

func eachFormat(t *testing.T, test func(*testing.T, format)) {
	t.Helper()
	for name, f := range formats {
		t.Run(name, func(t *testing.T) { test(t, f) })
	}
}

func TestDecode(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		var recorder chain.Recorder
		require.NoError(t, f.open(t, f.body).Stream(t.Context(), &recorder, codec.Run{}))
		assert.Equal(t, f.turns, recorder.Turns)
	})
}

func TestRewriteWithoutChangeWritesNothing(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		out, changed, err := f.open(t, f.body).Rewrite(t.Context(), []byte("dst"), codec.Run{})
		require.NoError(t, err)
		assert.False(t, changed)
		assert.Equal(t, "dst", string(out))
	})
}

func TestRewriteKeepsTheBytesAroundAnEdit(t *testing.T) {
	edit := chain.New(chain.Rule{Middleware: chain.EachBlock(chain.AnyRole, chain.Text, func(b *chain.Block) {
		if b.Text().Is("target") {
			b.SetText(chain.Quote("hit"), "found; edit it")
		}
	})})
	eachFormat(t, func(t *testing.T, f format) {
		body := "\ufeff " + f.body + "\r\n"
		out, changed, err := f.open(t, body).Rewrite(t.Context(), []byte("dst"), codec.Run{Chain: edit})
		require.NoError(t, err)
		assert.True(t, changed)
		assert.Equal(t, "dst"+strings.Replace(body, "target", "hit", 1), string(out))
	})
}

func TestTextThatARuleAddsToAResultOfJSONKeepsTheJSON(t *testing.T) {
	note := chain.Rule{Middleware: chain.EachTurn(chain.Result, func(t *chain.Turn) { t.AppendText("note", "a test") })}
	for name, body := range map[string]string{
		"anthropic":    `[{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":{"n":1}}]}]`,
		"chat":         `[{"role":"tool","tool_call_id":"a","content":{"n":1}}]`,
		"responses":    `[{"type":"function_call_output","call_id":"a","output":{"n":1}}]`,
		"interactions": `[{"type":"function_result","call_id":"a","result":{"n":1}}]`,
	} {
		out, _, err := formats[name].open(t, body).Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(note)})
		require.NoError(t, err)
		var recorder chain.Recorder
		require.NoError(t, formats[name].open(t, string(out)).Stream(t.Context(), &recorder, codec.Run{}))
		assert.Equal(t, []string{`result(a): text({"n":1}) text(note)`}, recorder.Turns, name)
	}
}

func TestMergedChatRepliesKeepTheirReasoningAndRefusals(t *testing.T) {
	const body = `[{"role":"assistant","reasoning":"a","refusal":"b"},{"role":"assistant","reasoning":"c","refusal":"d"}]`
	var first *chain.Turn
	merge := chain.Rule{Middleware: chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if first = cmp.Or(first, t); t != first {
			first.Merge(t, "a test")
		}
	})}
	out, _, err := formats["chat"].open(t, body).Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(merge)})
	require.NoError(t, err)
	assert.JSONEq(t, `[{"role":"assistant","reasoning":"a\nc","refusal":"b\nd"}]`, string(out))
}

func TestRewriteKeepsOddHistories(t *testing.T) {
	edit := chain.New(chain.Rule{Middleware: chain.Once(func(tr *chain.Transcript) { tr.SetMember("n", chain.Value("2"), "low; raise it") })})
	eachFormat(t, func(t *testing.T, f format) {
		for _, history := range []string{
			`[ ]`, `[null, 1, "x", [], {}]`, `[{"role":"novel","content":[1],"parts":[1]}]`,
			`[{"role":"user","content":null,"parts":null}, {"role":"assistant","content":[ ],"parts":[ ]}]`,
			`[{"role":"user","content":[null, "x", {}],"parts":[null, "x", {}]}]`,
			`[{"role":"user","content":{"type":"text","text":"q"},"parts":{"text":"q"}}]`,
		} {
			rest := fmt.Sprintf(`,%q:%s}`, f.history, history)
			out, _, err := f.open(t, `{"n":1`+rest).Rewrite(t.Context(), nil, codec.Run{Chain: edit})
			require.NoError(t, err)
			assert.Equal(t, `{"n":2`+rest, string(out))
		}
	})
}

func TestCompose(t *testing.T) {
	source := formats["anthropic"]
	eachFormat(t, func(t *testing.T, f format) {
		out, err := f.open(t, "{}").Compose(nil, func(sink chain.Stage) error {
			return source.open(t, source.body).Stream(t.Context(), sink, codec.Run{})
		}, nil)
		require.NoError(t, err)
		assert.JSONEq(t, fmt.Sprintf(`{%q:%s}`, f.history, f.composed), string(out))
	})
}

func TestBadRequests(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		_, err := f.parse([]byte("[1]"))
		require.EqualError(t, err, "byte 0: a request must be a JSON object, or a list of messages")
		_, err = f.parse([]byte(`{"a":`))
		require.EqualError(t, err, "byte 5: malformed JSON: it is cut off")
	})
	err := formats["chat"].open(t, `{"messages":1}`).Stream(t.Context(), new(chain.Recorder), codec.Run{})
	require.EqualError(t, err, `byte 12: the request has no list "messages"`)
}

func TestAMalformedValueIsBlamedOnItsSource(t *testing.T) {
	copyMember := chain.New(chain.Rule{Name: "copy", Middleware: chain.Once(func(tr *chain.Transcript) {
		tr.SetMember("to", tr.Member("from").Bytes(), "missing; copy it")
	})})
	rewrite := func(body string) error {
		request, err := chat.Parse([]byte(body))
		if err != nil {
			return err // the portable scanner looks inside strings
		}
		defer request.Release()
		_, _, err = request.Rewrite(t.Context(), nil, codec.Run{Chain: copyMember})
		return err
	}
	require.ErrorContains(t, rewrite(`{"from":"word","messages":[]}`), `the rule "copy" failed: it wrote a value that is not JSON`)
	require.EqualError(t, rewrite(`{"from":"\0","messages":[]}`), `byte 10: malformed JSON: unexpected "0"`)
}

func TestASecondReleaseLeavesOtherRequestsAlone(t *testing.T) {
	parse := func(model string) codec.Request {
		r, err := anthropic.Parse([]byte(`{"model":"` + model + `","messages":[]}`))
		require.NoError(t, err)
		return r
	}
	first := parse("first")
	first.Release()
	first.Release()
	second := parse("second")
	first.Release()
	third := parse("third")
	assert.Equal(t, "second", second.Member("model").String())
	assert.Equal(t, "third", third.Member("model").String())
	assert.Nil(t, first.Member("model"))
	assert.Error(t, first.Stream(t.Context(), new(chain.Recorder), codec.Run{}))
}

func TestAStandInHasTheTypeThatItsCallNeeds(t *testing.T) {
	for call, want := range map[string]string{
		`"type":"function_call","async":true`:    "function_call_output",
		`"type":"custom_tool_call"`:              "custom_tool_call_output",
		`"type":"custom_tool_call","async":true`: "custom_tool_call_output",
		`"type":"shell_call","async":true`:       "shell_call_output",
		`"type":"local_shell_call"`:              "function_call_output",
		`"type":"apply_patch_call"`:              "apply_patch_call_output",
		`"type":"tool_search_call"`:              "tool_search_output",
		`"type":"computer_call"`:                 "",
	} {
		var got string
		standIn := chain.EachBlock(chain.Assistant, chain.Call, func(b *chain.Block) {
			if result := b.StandIn("none", "no result; add one"); result != nil {
				got = result.Member("type").String()
			}
		})
		r := formats["responses"].open(t, `{"input":[{"call_id":"a",`+call+`}]}`)
		require.NoError(t, r.Stream(t.Context(), new(chain.Recorder), codec.Run{Chain: chain.New(chain.Rule{Middleware: standIn})}))
		assert.Equal(t, want, got, call)
	}
}

func TestCopyWritesABodyThatNeedsNoChange(t *testing.T) {
	const body = ` {"messages": []}`
	var out strings.Builder
	report, err := codec.Copy(t.Context(), &out, strings.NewReader(body), chat.Parse, chain.Chain{})
	require.NoError(t, err)
	assert.False(t, report.Changed())
	assert.Equal(t, body, out.String()) //nolint:testifylint // the very bytes matter
}

func TestReadAsSwitchesTheFormat(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		t.Helper()
		request, turns := formats["responses"].open(t, f.body), new(chain.Recorder)
		require.NoError(t, request.ReadAs(f.parse))
		require.NoError(t, request.Stream(t.Context(), turns, codec.Run{}))
		assert.Equal(t, f.turns, turns.Turns)
		assert.Error(t, request.ReadAs(f.parse), "it has been run")
	})
}

// A result of one text is written at once, and any other is built by the encoder. An id of two parts forces the latter.
func TestAPlainResultIsComposedAsAnyOther(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		t.Helper()
		composed := func(id string) string {
			source := formats["chat"].open(t, `[{"role":"tool","tool_call_id":"`+id+`","content":"a\nb"}]`)
			out, err := f.open(t, "{}").Compose(nil, func(sink chain.Stage) error {
				return source.Stream(t.Context(), sink, codec.Run{})
			}, nil)
			require.NoError(t, err)
			return strings.ReplaceAll(string(out), "|", "")
		}
		assert.Equal(t, composed("call|"), composed("call"))
	})
}
