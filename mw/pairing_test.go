package mw_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

var toolLabels = mw.Placeholders{ToolCall: "CALL", ToolOutput: "OUTPUT", MissingResult: "unknown", Continue: "go on"}

func pairWith(p mw.Pairing) chain.Middleware {
	p.Texts = toolLabels
	return mw.PairToolCalls(p)
}

var plainPairing = pairWith(mw.Pairing{})

func TestPairingLeavesSoundHistories(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.All, []ruletest.Case{
		{Name: "no calls", In: "user: text(q) | assistant: text(r)"},
		{Name: "parallel calls", In: "user: text(q) | assistant: call(a) call(b) | result(a): text(1) | result(b): text(2) | assistant: text(r)"},
		{Name: "results in another order", In: "assistant: call(a) call(b) | result(b): text(2) | result(a): text(1)"},
		{Name: "id and output reused", In: "assistant: call(a) | result(a): text(1) | assistant: call(a) | result(a): text(1)"},
		{Name: "id twice in a turn", In: "assistant: call(a) call(a) | result(a): text(1) | result(a): text(2)"},
		{Name: "stand-in before a reused id", In: "assistant: call(a) | result(a)!: text(unknown) | user: text(q) | assistant: call(a) | result(a): text(1)"},
	})
}

func TestPairingAddsStandIns(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.All, []ruletest.Case{
		{Name: "only turn", In: "assistant: call(a)", Want: "assistant: call(a) | result(a)!: text(unknown)"},
		{Name: "last turn", In: "user: text(q) | assistant: call(a)", Want: "user: text(q) | assistant: call(a) | result(a)!: text(unknown)"},
		{Name: "before the user", In: "assistant: call(a) | user: text(q)", Want: "assistant: call(a) | result(a)!: text(unknown) | user: text(q)"},
		{Name: "id twice in a turn", In: "assistant: call(a) call(a)",
			Want: "assistant: call(a) call(a) | result(a)!: text(unknown) | result(a)!: text(unknown)"},
		{Name: "in call order", In: "assistant: call(a) call(b) call(c) | result(c): text(3) | result(a): text(1)",
			Want: "assistant: call(a) call(b) call(c) | result(a): text(1) | result(b)!: text(unknown) | result(c): text(3)"},
		{Name: "cut off by length", On: ruletest.Session, In: "user: text(q) | assistant(length): call(a)",
			Want: "user: text(q) | assistant: call(a) | result(a)!: text(unknown)"},
		{Name: "in the message of the user's text", On: ruletest.Anthropic,
			In: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},{"role":"user","content":"q"}]`,
			Want: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},` +
				`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"unknown"},{"type":"text","text":"q"}]}]`},
		{Name: "of the call's own type", On: ruletest.Responses,
			In: `[{"type":"custom_tool_call","call_id":"a"},{"type":"apply_patch_call","call_id":"b"}]`,
			Want: `[{"type":"custom_tool_call","call_id":"a"},{"type":"apply_patch_call","call_id":"b"},` +
				`{"type":"custom_tool_call_output","call_id":"a","output":"unknown"},` +
				`{"type":"apply_patch_call_output","status":"failed","call_id":"b","output":"unknown"}]`},
		{Name: "no screenshot is made up", On: ruletest.Responses, In: `[{"role":"user","content":"q"},{"type":"computer_call","call_id":"a"}]`,
			Want: "user: text(q)"},
		{Name: "async call", On: ruletest.Responses, In: `[{"type":"function_call","call_id":"a","async":true}]`},
		{Name: "server call", On: ruletest.Responses, In: `[{"type":"web_search_call","id":"ws_1"}]`},
		{Name: "server call", On: ruletest.Anthropic, In: `[{"role":"assistant","content":[{"type":"server_tool_use","id":"s"}]}]`},
		{Name: "server call", On: ruletest.Converse, In: `[{"role":"assistant","content":[{"toolUse":{"toolUseId":"s","type":"server_tool_use"}}]}]`},
	})
}

func TestPairingMovesResultsBack(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.All, []ruletest.Case{
		{Name: "past the user", In: "assistant: call(a) | user: text(q) | result(a): text(1)", Want: "assistant: call(a) | result(a): text(1) | user: text(q)"},
		{Name: "filler between assistant turns", In: "assistant: call(a) | user: text(q) | assistant: text(r) | result(a): text(1) | assistant: text(s)",
			Want: "assistant: call(a) | result(a): text(1) | user: text(q) | assistant: text(r) | user: text(go on) | assistant: text(s)"},
		{Name: "filler at the end", In: "assistant: call(a) | user: text(q) | assistant: text(r) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1) | user: text(q) | assistant: text(r) | user: text(go on)"},
		{Name: "no filler if the user follows", In: "assistant: call(a) | user: text(q) | assistant: text(r) | result(a): text(1) | user: text(p)",
			Want: "assistant: call(a) | result(a): text(1) | user: text(q) | assistant: text(r) | user: text(p)"},
		{Name: "out of a later round", In: "assistant: call(a) call(b) | result(b): text(2) | assistant: call(c) | result(a): text(1) | result(c): text(3)",
			Want: "assistant: call(a) call(b) | result(a): text(1) | result(b): text(2) | assistant: call(c) | result(c): text(3)"},
		{Name: "real result replaces a stand-in", In: "assistant: call(a) | result(a)!: text(unknown) | user: text(q) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1) | user: text(q)"},
		{Name: "real result replaces aborted", On: ruletest.Responses | ruletest.Session,
			In:   "assistant: call(a) | result(a): text(aborted) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1)"},
		{Name: "late stand-in for an async call", On: ruletest.Responses,
			In: `[{"type":"function_call","call_id":"a","async":true},{"role":"user","content":"q"},` +
				`{"type":"function_call_output","call_id":"a","output":"aborted"},{"type":"function_call_output","call_id":"a","output":"1"}]`,
			Want: `assistant: call(a) | user: text(q) | result(a): text(aborted) | user: text(OUTPUT id="a") text(1)`},
		{Name: "text before the result in its message", On: ruletest.Anthropic,
			In: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},` +
				`{"role":"user","content":[{"type":"text","text":"q"},{"type":"tool_result","tool_use_id":"a"}]}]`,
			Want: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},` +
				`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},{"type":"text","text":"q"}]}]`},
		{Name: "result in the assistant's message", On: ruletest.Anthropic,
			In: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"},{"type":"tool_result","tool_use_id":"a"},{"type":"text","text":"r"}]}]`,
			Want: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]},` +
				`{"role":"assistant","content":[{"type":"text","text":"r"}]}]`},
	})
}

func TestPairingPrefersTheNearestCall(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.All, []ruletest.Case{
		{Name: "one result", In: "assistant: call(a) | user: text(q) | assistant: call(a) | result(a): text(1)",
			Want: "assistant: call(a) | result(a)!: text(unknown) | user: text(q) | assistant: call(a) | result(a): text(1)"},
		{Name: "two late results", In: "assistant: call(a) | user: text(q) | assistant: call(a) | user: text(p) | result(a): text(1) | result(a): text(2)",
			Want: "assistant: call(a) | result(a): text(2) | user: text(q) | assistant: call(a) | result(a): text(1) | user: text(p)"},
		{Name: "first call within a turn", In: "assistant: call(a) call(a) | user: text(q) | result(a): text(1) | result(a): text(2)",
			Want: "assistant: call(a) call(a) | result(a): text(1) | result(a): text(2) | user: text(q)"},
		{Name: "first stand-in within a turn",
			In:   "assistant: call(a) call(a) | result(a)!: text(unknown) | result(a)!: text(unknown) | user: text(q) | result(a): text(1)",
			Want: "assistant: call(a) call(a) | result(a): text(1) | result(a)!: text(unknown) | user: text(q)"},
		{Name: "padded id", In: "assistant: call(a) | result( a ): text(1)", Want: "assistant: call(a) | result(a): text(1)"},
	})
}

func TestPairingDropsDuplicates(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.All, []ruletest.Case{
		{Name: "adjacent", In: "assistant: call(a) | result(a): text(1) | result(a): text(1)", Want: "assistant: call(a) | result(a): text(1)"},
		{Name: "after the reply", In: "assistant: call(a) | result(a): text(1) | assistant: text(r) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1) | assistant: text(r) | user: text(go on)"},
		{Name: "copy of a call", In: "assistant: call(a) call(a) | result(a): text(1)", Want: "assistant: call(a) | result(a): text(1)"},
	})
}

func TestPairingKeepsOrphansAsText(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.Requests&^ruletest.Gemini, []ruletest.Case{
		{Name: "first turn", In: "result(x): text(1) | assistant: text(r)", Want: `user: text(OUTPUT id="x") text(1) | assistant: text(r)`},
		{Name: "with an image", In: "result(x): text(1) image", Want: `user: text(OUTPUT id="x") text(1) image`},
		{Name: "among results", In: "assistant: call(a) | result(x): text(9) | result(a): text(1)",
			Want: `assistant: call(a) | result(a): text(1) | user: text(OUTPUT id="x") text(9)`},
		{Name: "second, different result", In: "assistant: call(a) | result(a): text(1) | result(a): text(2)",
			Want: `assistant: call(a) | result(a): text(1) | user: text(OUTPUT id="a") text(2)`},
		{Name: "before its call", In: "result(a): text(1) | assistant: call(a)",
			Want: `user: text(OUTPUT id="a") text(1) | assistant: call(a) | result(a)!: text(unknown)`},
		{Name: "failed", On: ruletest.Session, In: "result(x)!: text(1)", Want: `user: text(OUTPUT tool="f" id="x" failed) text(1)`},
		{Name: "data", On: ruletest.Gemini, In: "result(x): text(1)", Want: `user: text(OUTPUT tool="f" id="x") text({"output":"1"})`},
		{Name: "dropped on request", On: ruletest.All, Rule: pairWith(mw.Pairing{DropOrphans: true}), In: "user: text(q) | result(x): text(1)",
			Want: "user: text(q)"},
	})
}

func TestPairingInterruptedTurns(t *testing.T) {
	ruletest.Run(t, plainPairing, ruletest.Session, []ruletest.Case{
		{Name: "answered calls stay", In: "assistant(aborted): call(a) call(b) | result(b): text(2)", Want: "assistant: call(b) | result(b): text(2)"},
		{Name: "text stays", In: "user: text(q) | assistant(error): text(r) call(a)", Want: "user: text(q) | assistant: text(r)"},
		{Name: "emptied turn goes", In: "user: text(q) | assistant(error): call(a) | user: text(p)", Want: "user: text(q) | user: text(p)"},
		{Name: "answered late", In: "assistant(aborted): call(a) | user: text(q) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1) | user: text(q)"},
		{Name: "retry with the same id", In: "assistant(error): call(a) | assistant: call(a) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1)"},
	})
}

func TestPairingWithHistoryOnTheServer(t *testing.T) {
	const unseen = "result(x): text(1) | user: text(q)"
	const referring = `[{"type":"item_reference","id":"fc_1"},{"type":"function_call_output","call_id":"x","output":"1"}]`
	ruletest.Run(t, plainPairing, ruletest.Responses, []ruletest.Case{
		{Name: "previous response", With: `"previous_response_id":"r"`, In: unseen},
		{Name: "conversation", With: `"conversation":{"id":"c"}`, In: unseen},
		{Name: "thread", On: ruletest.Anthropic, With: `"thread":{"id":"t"}`, In: unseen},
		{Name: "cached content", On: ruletest.Gemini, With: `"cachedContent":"c"`, In: unseen},
		{Name: "reference", In: referring},
		{Name: "reference with storage off", With: `"store":false`, In: referring,
			Want: `[{"type":"item_reference","id":"fc_1"},` +
				`{"role":"user","content":[{"type":"input_text","text":"OUTPUT id=\"x\""},{"type":"input_text","text":"1"}]}]`},
		{Name: "null previous response", With: `"previous_response_id":null`, In: unseen, Want: `user: text(OUTPUT id="x") text(1) | user: text(q)`},
		{Name: "calls in sight are still answered", With: `"previous_response_id":"r"`, In: "assistant: call(a) | result(x): text(1)",
			Want: "assistant: call(a) | result(a)!: text(unknown) | result(x): text(1)"},
	})
}

func TestPairingByName(t *testing.T) {
	const (
		calls    = `{"role":"model","parts":[{"functionCall":{"name":"f"}},{"functionCall":{"name":"g"}}]}`
		f        = `{"functionResponse":{"name":"f","response":{"n":1}}}`
		g        = `{"functionResponse":{"name":"g","response":{"n":2}}}`
		question = `{"role":"user","parts":[{"text":"q"}]}`
	)
	answers := func(parts ...string) string { return `{"role":"user","parts":[` + strings.Join(parts, ",") + `]}` }
	history := func(contents ...string) string { return "[" + strings.Join(contents, ",") + "]" }
	ruletest.Run(t, pairWith(mw.Pairing{ByName: true, OptionalIDs: true, InOrder: true}), ruletest.Gemini, []ruletest.Case{
		{Name: "sound", In: history(calls, answers(f, g), calls, answers(f, g))},
		{Name: "sorted", In: history(calls, answers(g, f)), Want: history(calls, answers(f, g))},
		{Name: "late", In: history(calls, answers(g), question, answers(f)), Want: history(calls, answers(f, g), question)},
		{Name: "missing", In: history(calls, answers(g)), Want: history(calls, answers(`{"functionResponse":{"name":"f","response":{"error":"unknown"}}}`, g))},
		{Name: "real result replaces a stand-in",
			In:   history(calls, answers(`{"functionResponse":{"name":"f","response":{"error":"unknown"}}}`, g), question, answers(f)),
			Want: history(calls, answers(f, g), question)},
		{Name: "one tool twice", In: `[{"role":"model","parts":[{"functionCall":{"name":"f"}},{"functionCall":{"name":"f"}}]}]`,
			Want: "assistant: call() call() | result()!: text(unknown) | result()!: text(unknown)"},
		{Name: "nameless", In: history(calls, answers(`{"functionResponse":{"response":{"n":1}}}`, g)), Want: history(calls, answers(f, g))},
		{Name: "id on the result alone", In: history(calls, answers(`{"functionResponse":{"id":"x","name":"f","response":{}}}`, g))},
	})
}

func TestPairingForLenientTargets(t *testing.T) {
	ruletest.Run(t, nil, ruletest.Anthropic, []ruletest.Case{
		{Name: "neighbours", Rule: pairWith(mw.Pairing{Neighbours: chain.AnyKind}),
			In: "assistant: call(a) | assistant: call(b) | result(a): text(1) | result(b): text(2)"},
		{Name: "neighbours unanswered", Rule: pairWith(mw.Pairing{Neighbours: chain.AnyKind}), In: "assistant: call(a) | assistant: text(r)",
			Want: "assistant: call(a) | result(a)!: text(unknown) | assistant: text(r)"},
		{Name: "text first", Rule: pairWith(mw.Pairing{TextFirst: true}),
			In: `[{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},` +
				`{"role":"user","content":[{"type":"text","text":"q"},{"type":"tool_result","tool_use_id":"a"}]}]`},
		{Name: "anywhere", On: ruletest.Responses, Rule: pairWith(mw.Pairing{Anywhere: true}), In: "assistant: call(a) | user: text(q) | result(a): text(1)"},
	})
}

func TestPairingIsPrefixStable(t *testing.T) {
	const start = "user: text(q) | assistant: call(a) call(b) | result(b): text(2) | result(x): text(9)"
	for f := range ruletest.All.Each() {
		short := f.Turns(t, ruletest.Apply(t, plainPairing, f, start))
		long := f.Turns(t, ruletest.Apply(t, plainPairing, f, start+" | assistant: call(a) | result(a): text(1)"))
		assert.Equal(t, short, long[:len(short)], f)
	}
}

func TestPairingOnEveryShortHistory(t *testing.T) {
	turns := []string{
		"user: text(q)", "assistant: call(a)", "assistant: call(a) call(b)",
		"result(a): text(real)", "result(b): text(other)", "result(a)!: text(unknown)",
	}
	const length = 4
	histories := turns
	for range length - 1 {
		var longer []string
		for _, history := range histories {
			for _, turn := range turns {
				longer = append(longer, history+" | "+turn)
			}
		}
		histories = longer
	}
	for _, history := range histories {
		for f := range ruletest.All.Each() {
			t.Run(history+"/"+f.String(), func(t *testing.T) {
				out := ruletest.Apply(t, plainPairing, f, history)
				for _, output := range []string{"real", "other"} {
					assert.Equal(t, strings.Contains(history, output), strings.Contains(out, output), "no output is lost: %s", out)
				}
				got := strings.Join(f.Turns(t, out), " ")
				assert.Equal(t, strings.Count(got, "call("), strings.Count(got, "result("), got)
			})
		}
	}
}

func TestPairingNeedsEvidence(t *testing.T) {
	long := strings.Repeat("a", 40)
	ruletest.Run(t, plainPairing, ruletest.Chat|ruletest.Anthropic, []ruletest.Case{
		{Name: "other punctuation", In: "assistant: call(f_1) call(b) call(f_2) | result(f:1): text(1) | result(b): text(2) | result(f.2): text(3)",
			Want: "assistant: call(f_1) call(b) call(f_2) | result(f_1): text(1) | result(b): text(2) | result(f_2): text(3)"},
		{Name: "half of a pair", In: "assistant: call(c|fc) | result(c): text(1)", Want: "assistant: call(c|fc) | result(c|fc): text(1)"},
		{Name: "cut at a limit", In: "assistant: call(" + long + "b) | result(" + long + "): text(1)",
			Want: "assistant: call(" + long + "b) | result(" + long + "b): text(1)"},
		{Name: "no id", In: "assistant: call(a) | result(): text(1)", Want: "assistant: call(a) | result(a): text(1)"},
		{Name: "another id", In: "assistant: call(call_1) | result(call_12): text(1)", On: ruletest.Chat,
			Want: `assistant: call(call_1) | result(call_1): text(unknown) | user: text(OUTPUT id="call_12") text(1)`},
		{Name: "under another role", On: ruletest.Chat,
			In:   `[{"role":"assistant","tool_calls":[{"id":"a","function":{}}]},{"role":"assistant","tool_call_id":"a","content":"1"}]`,
			Want: "assistant: call(a) | result(a): text(1)"},
		{Name: "a proper result follows", On: ruletest.Chat,
			In: `[{"role":"assistant","tool_calls":[{"id":"a","function":{}}]},{"role":"user","tool_call_id":"a","content":"q"},` +
				`{"role":"tool","tool_call_id":"a","content":"1"}]`,
			Want: "assistant: call(a) | result(a): text(1) | user: text(q)"},
		{Name: "two calls are left", In: "assistant: call(a) call(b) | result(x): text(1)", On: ruletest.Chat,
			Want: `assistant: call(a) call(b) | result(a): text(unknown) | result(b): text(unknown) | user: text(OUTPUT id="x") text(1)`},
		{Name: "of another type", On: ruletest.Responses,
			In:   `[{"type":"function_call","call_id":"a"},{"type":"custom_tool_call_output","call_id":"x","output":"1"}]`,
			Want: `assistant: call(a) | result(a): text(unknown) | user: text(OUTPUT id="x") text(1)`},
	})
}
