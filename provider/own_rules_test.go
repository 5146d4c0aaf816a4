package provider_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

const (
	chatURL      = "https://api.openai.com/v1/chat/completions"
	responsesURL = "https://api.openai.com/v1/responses"
	geminiURL    = "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:generateContent"
	converseURL  = "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-6/converse"
)

// secretEverywhere has the word SECRET in the system prompt, the user's text, a
// call's arguments, its result, and a result without a call.
var secretEverywhere = map[string]string{
	messagesURL: `{"model":"claude-sonnet-4-6","system":"SECRET","messages":[{"role":"user","content":"SECRET"},` +
		`{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"read","input":{"k":"SECRET"}}]},{"role":"user","content":[` +
		`{"type":"tool_result","tool_use_id":"a","content":"SECRET out"},{"type":"tool_result","tool_use_id":"b","content":"SECRET"}]}]}`,
	chatURL: `{"model":"gpt-4.1","messages":[{"role":"system","content":"SECRET"},{"role":"user","content":"SECRET"},` +
		`{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"read","arguments":"{\"k\":\"SECRET\"}"}}]},` +
		`{"role":"tool","tool_call_id":"a","content":"SECRET out"},{"role":"tool","tool_call_id":"b","content":"SECRET"}]}`,
	responsesURL: `{"model":"gpt-5.2","instructions":"SECRET","input":[{"role":"user","content":"SECRET"},` +
		`{"type":"function_call","call_id":"a","name":"read","arguments":"{\"k\":\"SECRET\"}"},` +
		`{"type":"function_call_output","call_id":"a","output":"SECRET out"},{"type":"function_call_output","call_id":"b","output":"SECRET"}]}`,
	interactionsURL: `{"system_instruction":"SECRET","input":[{"type":"user_input","content":[{"type":"text","text":"SECRET"}]},` +
		`{"type":"function_call","id":"a","name":"read","arguments":{"k":"SECRET"}},` +
		`{"type":"function_result","call_id":"a","result":"SECRET out"},{"type":"function_result","call_id":"b","result":{"a":["SECRET"]}}]}`,
	geminiURL: `{"systemInstruction":{"parts":[{"text":"SECRET"}]},"contents":[{"role":"user","parts":[{"text":"SECRET"}]},` +
		`{"role":"model","parts":[{"functionCall":{"name":"read","args":{"k":"SECRET"}}}]},{"role":"user","parts":[` +
		`{"functionResponse":{"name":"read","response":{"output":"SECRET out"}}},{"functionResponse":{"name":"lost","response":{"a":["SECRET"]}}}]}]}`,
	converseURL: `{"toolConfig":{"tools":[{}]},"system":[{"text":"SECRET"}],"messages":[{"role":"user","content":[{"text":"SECRET"}]},` +
		`{"role":"assistant","content":[{"toolUse":{"toolUseId":"a","name":"read","input":{"k":"SECRET"}}}]},{"role":"user","content":[` +
		`{"toolResult":{"toolUseId":"a","content":[{"json":{"output":"SECRET out"}}]}},{"toolResult":{"toolUseId":"b","content":[{"text":"SECRET"}]}}]}]}`,
}

// fix sanitizes a body for the target of a URL.
func fix(t *testing.T, rawURL, body string, opts ...provider.Option) (string, provider.Report) {
	t.Helper()
	u, err := url.Parse(rawURL)
	require.NoError(t, err)
	target, _ := provider.Detect(u)
	out, report, err := provider.Sanitize(t.Context(), nil, []byte(body), target, opts...)
	require.NoError(t, err)
	return string(out), report
}

func first(m chain.Middleware) provider.Option {
	return provider.WithRulesFirst(chain.Rule{Name: "own", Middleware: m})
}

func TestOwnRulesWorkOnEveryFormat(t *testing.T) {
	redact := func(_ *chain.Turn, text string) string { return strings.ReplaceAll(text, "SECRET", "[hidden]") }
	for name, c := range map[string]struct {
		rule         chain.Middleware
		want, absent string
		times        int
	}{
		"redaction": {rule: chain.EachText(chain.AnyRole, redact, "a; b"), want: "[hidden]", times: 5, absent: "SECRET"},
		"the result of one tool": {rule: chain.EachTurn(chain.Result, func(t *chain.Turn) {
			if t.Tool() == "read" && t.Size() > 0 {
				t.SetText("clipped "+t.Text()[7:], "a; b")
			}
		}), want: "clipped out", times: 1, absent: "SECRET out"},
		"the system prompt": {rule: chain.Once(func(tr *chain.Transcript) {
			tr.SystemPrompt().AppendText("Be brief, "+tr.SystemPrompt().Text(), "a; b")
		}), want: "Be brief, SECRET", times: 1, absent: "Be brief, Be"},
		"a budget that breaks pairs": {rule: chain.EachTurn(chain.Result, func(t *chain.Turn) { t.Drop("a; b") }), want: "SECRET", times: 3,
			absent: "SECRET out"},
	} {
		for rawURL, body := range secretEverywhere {
			t.Run(name+" "+rawURL, func(t *testing.T) {
				out, _ := fix(t, rawURL, body, first(c.rule))
				assert.Equal(t, c.times, strings.Count(out, c.want), out)
				assert.NotContains(t, out, c.absent)
				assert.NoError(t, providertest.Check(rawURL, []byte(out)), out)
			})
		}
	}
}

func TestAnEditedPromptStillTakesALeadingSystemMessage(t *testing.T) {
	out, _ := fix(t, messagesURL, `{"model":"claude-opus-5","messages":[{"role":"system","content":"lifted"},{"role":"user","content":"q"}]}`,
		first(chain.Once(func(tr *chain.Transcript) { tr.SystemPrompt().AppendText("added", "a; b") })))
	assert.Contains(t, out, `"system":[{"type":"text","text":"added"},{"type":"text","text":"lifted"}]`)
}

type systemFirst struct {
	chain.Stage
	done bool
}

func (s *systemFirst) ServeTurn(t *chain.Turn) error {
	if !s.done {
		s.done = true
		if err := s.Stage.ServeTurn(t.Transcript().NewTurn(chain.System, "Be brief.", "a; b")); err != nil {
			return err
		}
	}
	return s.Stage.ServeTurn(t)
}

func TestThePresetMendsARoleThatTheInputLacked(t *testing.T) {
	rule := chain.Rule{Name: "own", Middleware: func(next chain.Stage) chain.Stage { return &systemFirst{Stage: next} }}
	prepend := provider.WithPreset(func(_ provider.Target, c chain.Chain) chain.Chain { return c.Prepend(rule) })
	for _, opt := range []provider.Option{provider.WithRulesFirst(rule), prepend} {
		out, _ := fix(t, messagesURL, `{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"q"}]}`, opt)
		assert.Contains(t, out, "Be brief.")
		assert.NoError(t, providertest.Check(messagesURL, []byte(out)), out)
	}
}

func TestRulesGoBesideANamedRule(t *testing.T) {
	own := chain.Rule{Name: "own", Middleware: chain.Once(func(*chain.Transcript) {})}
	around := func(opt provider.Option) string {
		rules := provider.Preset(provider.Target{Provider: "anthropic"}, opt).Rules()
		at := slices.IndexFunc(rules, func(r chain.Rule) bool { return r.Name == "own" })
		return rules[at-1].Name + " own " + rules[at+1].Name
	}
	assert.Equal(t, "provenance own pair-tool-calls", around(provider.WithRulesBefore("pair-tool-calls", own)))
	assert.Equal(t, "pair-tool-calls own media-count", around(provider.WithRulesAfter("pair-tool-calls", own)))
	assert.Equal(t, "call-ids own cache-markers", around(provider.WithRulesAfter("item-ids", own)), "the target lacks the rule")

	_, _, err := provider.Sanitize(t.Context(), nil, []byte(lostResult(t)), provider.Target{}, provider.WithRulesBefore("pairing", own))
	assert.ErrorContains(t, err, `no rule "pairing"`)
}

func TestAContextSwitchesRulesOffForOneRequest(t *testing.T) {
	req := post(t, messagesURL, strings.NewReader(lostResult(t)))
	sent, _ := trip(t, req.WithContext(chain.ContextWithout(t.Context(), "pair-tool-calls")))
	assert.Equal(t, lostResult(t), sent)
	sent, _ = trip(t, post(t, messagesURL, strings.NewReader(lostResult(t))))
	assert.NotEqual(t, lostResult(t), sent)
}

func TestFailClosedSendsNothing(t *testing.T) {
	panics := first(chain.EachTurn(chain.User, func(*chain.Turn) { panic("SECRET") }))
	notJSON := first(chain.EachBlock(chain.User, chain.Text, func(b *chain.Block) { b.SetText(bytes.ToUpper(b.Text().Bytes()), "a; b") }))
	for name, c := range map[string]struct {
		body string
		opt  provider.Option
	}{
		"a rule panics":              {lostResult(t), panics},
		"a rule writes invalid JSON": {lostResult(t), notJSON},
		"malformed":                  {`{"messages":[`, provider.Minimal()},
		"too large":                  {lostResult(t), provider.WithMaxBytes(10)},
	} {
		t.Run(name, func(t *testing.T) {
			var report provider.Report
			body := &closeCounter{Reader: strings.NewReader(c.body)}
			transport := provider.NewTransport(sendFunc(func(*http.Request) (*http.Response, error) { return nil, errors.New("it was sent") }),
				c.opt, provider.FailClosed(), provider.OnReport(func(_ context.Context, r provider.Report) { report = r }))
			_, err := transport.RoundTrip(post(t, messagesURL, body)) //nolint:bodyclose // there is no response
			require.ErrorIs(t, err, provider.ErrNotSent)
			assert.NotContains(t, err.Error(), "SECRET")
			assert.True(t, report.NotSent)
			assert.Equal(t, 1, body.closes)
		})
	}
	sent, _ := trip(t, post(t, "https://api.anthropic.com/v1/files", strings.NewReader("upload")), provider.FailClosed())
	assert.Equal(t, "upload", sent, "other paths pass")
}

func TestEveryHookIsCalled(t *testing.T) {
	reports, changes := 0, 0
	hook := provider.OnReport(func(context.Context, provider.Report) { reports++ })
	receiver := provider.OnChange(func(chain.Change) { changes++ })
	_, alone := trip(t, post(t, messagesURL, strings.NewReader(lostResult(t))), hook, hook)
	trip(t, post(t, messagesURL, strings.NewReader(lostResult(t))), receiver, receiver)
	assert.Equal(t, 2, reports)
	assert.Equal(t, 2*len(alone.Changes), changes)
}

func TestReplayHonoursTheCallersChoiceOfRules(t *testing.T) {
	stored := storedSession(`"role":"user","content":"q","provenance":{"kind":"inter_session"}`,
		`"role":"assistant","api":"anthropic-messages","model":"claude-sonnet-4-6","content":[`+
			`{"type":"thinking","thinking":"hm","thinkingSignature":"abcd"},{"type":"text","text":"r"}]`)
	fired := func(opts ...provider.Option) (names []string) {
		target := provider.Target{Provider: "deepseek", Model: "deepseek-v4-pro"}
		_, report, err := provider.Replay(t.Context(), nil, strings.NewReader(stored), target, provider.Continuation{}, opts...)
		require.NoError(t, err)
		for _, c := range report.Changes {
			names = append(names, c.Rule)
		}
		return names
	}
	assert.Subset(t, fired(), []string{"foreign-reasoning", "provenance"})
	assert.NotContains(t, fired(provider.Without("foreign-reasoning")), "foreign-reasoning")
	assert.NotContains(t, fired(provider.WithPreset(func(_ provider.Target, c chain.Chain) chain.Chain { return c.Without("provenance") })), "provenance")
}

func TestEqualPlaceholdersShareAPreset(t *testing.T) {
	body, texts := []byte(lostResult(t)), provider.Placeholders{Continue: "Go on."}
	target, kept := provider.Target{Provider: "anthropic", API: provider.AnthropicMessages}, provider.WithPlaceholders(texts)
	hoisted := testing.AllocsPerRun(200, func() { _, _, _ = provider.Sanitize(t.Context(), nil, body, target, kept) })
	inline := testing.AllocsPerRun(200, func() { _, _, _ = provider.Sanitize(t.Context(), nil, body, target, provider.WithPlaceholders(texts)) })
	assert.InDelta(t, hoisted, inline, 20, "building a preset takes over a hundred")
}

func TestASessionsOwnRulesRunFirst(t *testing.T) {
	var seen []string
	rule := first(chain.EachTurn(chain.Result, func(t *chain.Turn) { seen = append(seen, t.Tool()+": "+t.Text()) }))
	stored := storedSession(`"role":"toolResult","toolCallId":"lost","toolName":"read","content":[{"type":"text","text":"out"}]`)
	_, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(stored), provider.Target{Provider: "anthropic"}, rule)
	require.NoError(t, err)
	assert.Equal(t, []string{"read: out"}, seen)
}
