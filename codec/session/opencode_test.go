package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

const claude = `"providerID":"anthropic","modelID":"claude-x"`

func export(messages ...string) string {
	return `{"info":{"id":"ses_1"},"messages":[` + strings.Join(messages, ",\n") + "]}"
}

func text(s string) string { return `{"type":"text","id":"prt_` + s + `","text":"` + s + `"}` }

// prompt and reply return a stored message. If no parts are given, it has one text part that holds its id.
func prompt(id string, parts ...string) string {
	return exportMessage(id, `"role":"user","model":{`+claude+`}`, parts)
}

func reply(id, members string, parts ...string) string {
	return exportMessage(id, `"role":"assistant",`+claude+`,`+members, parts)
}

func exportMessage(id, members string, parts []string) string {
	if len(parts) == 0 {
		parts = []string{text(id)}
	}
	return fmt.Sprintf(`{"info":{"id":%q,%s},"parts":[%s]}`, id, members, strings.Join(parts, ","))
}

func tool(id, state string) string {
	return `{"type":"tool","tool":"ls","callID":"` + id + `","state":{"input":{},` + state + `}}`
}

func reasoning(metadata string) string {
	return `{"type":"reasoning","text":"hm","metadata":{` + metadata + `}}`
}

const (
	done      = `"finish":"stop"`
	refused   = `"error":{"name":"APIError","data":{"message":"No.","statusCode":400}}`
	stopped   = `"error":{"name":"MessageAbortedError"}`
	completed = `"status":"completed","output":"ok"`
	step      = `{"type":"step-start"}`
	signed    = `"anthropic":{"signature":"s"}`
)

// compacted is a session whose compaction hides a and b. Its history is "K | S | c | d | e | f", where K is the request
// for a summary and S is the summary.
var compacted = export(prompt("a"), reply("b", done), prompt("c"), reply("d", done),
	prompt("k", `{"type":"compaction","tail_start_id":"c"}`), reply("S", done+`,"summary":true,"parentID":"k"`), prompt("e"), reply("f", done))

func openOpencode(t *testing.T, content string) *indexed {
	t.Helper()
	return mustIndex(t, opencode.Format, content)
}

func history(t *testing.T, content string) string {
	t.Helper()
	return strings.ReplaceAll(openOpencode(t, content).String(), "What did we do so far?", "K")
}

func TestOpencodeHistory(t *testing.T) {
	a, b, c := prompt("a"), reply("b", done), prompt("c")
	reverted := func(revert string) string {
		return strings.Replace(export(a, reply("b", done, text("b"), text("x")), c), `"ses_1"`, `"ses_1","revert":{`+revert+`}`, 1)
	}
	with := func(model, content string) string { return strings.ReplaceAll(content, claude, model) }
	item := `"openai":{"itemId":"rs_1","reasoningEncryptedContent":"e"}`
	for name, c := range map[string]struct{ content, want string }{
		"a failed reply":   {export(a, reply("b", refused), c), "user: a c"},
		"stopped replies":  {export(a, reply("b", stopped), c, reply("d", stopped, step, reasoning(signed))), "user: a | assistant: b | user: c"},
		"a revert":         {reverted(`"messageID":"b"`), "user: a"},
		"a revert of part": {reverted(`"messageID":"b","partID":"prt_x"`), "user: a | assistant: b"},
		"a compaction":     {compacted, "user: K | assistant: S | user: c | assistant: d | user: e | assistant: f"},
		"one with no tail": {strings.Replace(compacted, `,"tail_start_id":"c"`, "", 1), "user: K | assistant: S | user: e | assistant: f"},
		"one that failed": {
			export(a, b, prompt("k", `{"type":"compaction"}`), reply("S", refused+`,"finish":"error","summary":true,"parentID":"k"`)),
			"user: a | assistant: b | user: K",
		},
		"steps": {
			export(a, reply("b", done, step, tool("f.ls:0", completed), step, text("b"))),
			"user: a | assistant: call(f_ls_0) | result f_ls_0: ok | assistant: b",
		},
		"states of tools": {
			export(a, reply("b", done, tool("1", `"status":"running"`), tool("2", `"status":"error","error":"no"`),
				tool("3", `"status":"error","metadata":{"interrupted":true,"output":"half"}`), tool("4", completed+`,"time":{"compacted":1}`))),
			"user: a | assistant: call(1) call(2) call(3) call(4) | result 1!: [Tool execution was interrupted] | result 2!: no | " +
				"result 3: half | result 4: [Old tool result content cleared]",
		},
		"files": {
			export(prompt("a", `{"type":"text","text":"x","ignored":true}`, `{"type":"file","mime":"text/plain","url":"file:///a"}`,
				`{"type":"file","mime":"application/pdf","url":"data:application/pdf;base64,BBBB"}`,
				`{"type":"file","mime":"image/png","url":"https://a.test/b.png"}`)),
			"user: document(BBBB) linkedImage(https://a.test/b.png)",
		},
		"reasoning": {
			export(a, reply("b", done, reasoning(signed), text(""), reasoning(signed), reasoning(""), text(""), text(`\ud83d`))),
			"user: a | assistant: thinking(hm)*   thinking(hm)* \ufffd",
		},
		"another model's reasoning": {
			export(a, with(`"providerID":"anthropic","modelID":"claude-y"`, reply("b", done, reasoning(signed)))), "user: a | assistant: hm",
		},
		"summaries of one item": {
			with(`"providerID":"gateway","modelID":"gpt-x"`, export(a, reply("b", done, reasoning(item), reasoning(item), text("b")))),
			"user: a | assistant: thinking(hm\n\nhm)* b",
		},
		"Gemini's dummy signature": {
			with(`"providerID":"google","modelID":"gemini-3-pro"`, export(a, reply("b", done, tool("1", completed)))),
			"user: a | assistant: call(1)* | result 1: ok",
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, history(t, c.content)) })
	}
}

func TestOpencodeLayoutChangesNothing(t *testing.T) {
	sample := readSample(t, "opencode.json")
	want := openOpencode(t, sample)
	require.Len(t, want.Messages, 5)
	beyondHead := strings.Replace(sample, `"messages": [`, `"messages": [`+strings.Repeat(" ", 4<<20-500), 1)
	for _, content := range []string{"\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\n" + strings.ReplaceAll(sample, "\n", "\n\n"), beyondHead} {
		assert.Equal(t, want.Messages, openOpencode(t, content).Messages)
	}
}

func TestOpencodeDamage(t *testing.T) {
	whole := export(prompt("a"), reply("b", done))
	for end := len(`{"info":{"id":"ses_`); end < len(whole); end++ {
		_, err := index(t, opencode.Format, whole[:end])
		require.ErrorContains(t, err, "the session is one JSON document", "cut at %d", end)
	}
	_, err := index(t, opencode.Format, whole+"\n{}")
	require.EqualError(t, err, "line 3: the session is one JSON document, which is not valid JSON")

	s := openOpencode(t, export(prompt("a"), `{"parts":[]}`))
	require.Len(t, s.Notes, 1)
	assert.EqualValues(t, 2, s.Notes[0].Line)
}

func TestOpencodeSummary(t *testing.T) {
	stuck := openOpencode(t, export(prompt("a"), reply("b", refused), prompt("c"), reply("d", stopped)))
	wentOn := openOpencode(t, export(prompt("a"), reply("b", done), prompt("c"), reply("d", refused), prompt("e"), reply("f", done)))
	for s, want := range map[*indexed]store.Summary{
		openOpencode(t, readSample(t, "opencode.json")): {ID: "ses_352231d7fffeSampleSession0", Title: "The logo", Folder: "/home/ada/shop"},
		stuck:  {ID: "ses_1", Failure: "No.", Status: 400, Failures: 2},
		wentOn: {ID: "ses_1"},
		openOpencode(t, stuck.copied(t, "ses_2")):                    {ID: "ses_2", Title: "T"},
		openOpencode(t, wentOn.copied(t, "ses_3", drop(2), drop(3))): {ID: "ses_3", Title: "T"},
	} {
		assert.Equal(t, want, s.Summary())
		require.NoError(t, s.Err())
	}
}
