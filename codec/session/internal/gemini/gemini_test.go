package gemini_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/formattest"
	"github.com/turnwash/turnwash/codec/session/internal/gemini"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func chat(lines ...string) string {
	return `{"sessionId":"s","projectHash":"h"}` + "\n" + strings.Join(lines, "\n") + "\n"
}

func stored(id, kind, content string, members ...string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2026-03-02T09:00:00Z","type":%q,"content":%s}`, id, kind, strings.Join(append([]string{content}, members...), ","))
}

// user and reply return a message whose text is its id.
func user(id string) string  { return stored(id, "user", `[{"text":"`+id+`"}]`) }
func reply(id string) string { return stored(id, "gemini", `"`+id+`"`, `"model":"gemini-x"`) }

func calling(calls ...string) string {
	return stored("calls", "gemini", `""`, `"toolCalls":[`+strings.Join(calls, ",")+`]`)
}

func call(id, result string) string {
	return `{"id":"ls__` + id + `","name":"ls","args":{},"result":` + result + `}`
}

func response(id, text string) string {
	return `{"functionResponse":{"id":"ls__` + id + `","name":"ls","response":{"output":"` + text + `"}}}`
}

func open(t *testing.T, content string) *formattest.Session {
	t.Helper()
	return formattest.Open(t, gemini.Format, content)
}

func TestHistory(t *testing.T) {
	a, b, c, d := user("a"), reply("b"), user("c"), reply("d")
	const image = `{"inlineData":{"mimeType":"image/png","data":"AAAA"}}`
	thinks := stored("t", "gemini", `""`, `"thoughts":[{"subject":"s","description":"d"}]`)
	for name, c := range map[string]struct{ content, want string }{
		"a replaced id keeps its place": {chat(a, b, c, stored("b", "gemini", `"new"`)), "user: a | assistant: new | user: c"},
		"rewind":                        {chat(a, b, c, d, `{"$rewindTo":"c"}`, user("e")), "user: a | assistant: b | user: e"},
		"rewind to an unknown id":       {chat(a, b, `{"$rewindTo":"x"}`, c), "user: c"},
		"a new list":                    {chat(a, b, `{"$set":{"messages":[`+c+`,`+d+`]}}`), "user: c | assistant: d"},
		"a document on one line":        {`{"sessionId":"s","projectHash":"h","messages":[` + a + `,` + b + `]}`, "user: a | assistant: b"},
		"patches":                       {chat(a, b, `{"$patch":{"id":"a","content":"x"}}`, `{"$patch":{"updates":[{"id":"a","content":"y"}]}}`), "user: y | assistant: b"},
		"a replacement undoes a patch":  {chat(a, `{"$patch":{"id":"a","content":"x"}}`, a), "user: a"},
		"compression": {
			chat(a, b, c, d, user("S"), reply("ok"), `{"$patch":{"removeIds":["a","b"],"orderIds":["S","ok","c","d","c"]}}`),
			"user: S | assistant: ok | user: c | assistant: d",
		},
		"what is only for display": {
			chat(stored("w", "user", `"<session_context>"`), a, stored("i", "info", `"x"`), stored("h", "user", `" /help"`), stored("e", "error", `"x"`), b),
			"user: a | assistant: b",
		},
		"the workspace opens a history that has lost its prompt": {
			chat(stored("w", "user", `"<session_context>"`), stored("p", "user", `"/etc is what?"`), b), "user: <session_context> | assistant: b",
		},
		"adjacent messages join":       {chat(a, c, b, thinks, d), "user: a c | assistant: b d"},
		"a result in its call":         {chat(a, calling(call("1", `"x"`), call("2", "["+response("2", "y")+","+image+"]"))), "user: a | assistant: call(1)* call(2) | result 1: x | result 2: y image(AAAA)"},
		"a patched result":             {chat(a, calling(call("1", `"x"`)), `{"$patch":{"id":"calls","toolCalls":[{"id":"ls__1","result":"y"}]}}`), "user: a | assistant: call(1)* | result 1: y"},
		"the user's copy of it counts": {chat(a, calling(call("1", `"x"`), call("2", `"y"`)), stored("r", "user", "["+response("1", "z")+`,{"text":"hint"}]`)), "user: a | assistant: call(1)* call(2) | result 1: z | result 2: y | user: hint"},
		"a thought after a result":     {chat(a, calling(call("1", `"x"`)), thinks), "user: a | assistant: call(1)* | result 1: x | assistant: [The previous response was interrupted before it completed.]"},
		"calls without ids": {
			chat(a, stored("b", "gemini", `[{"functionCall":{"name":"ls"}}]`), stored("r", "user", `[{"functionResponse":{"name":"ls","response":{"error":"no"}}}]`)),
			"user: a | assistant: call(synth1part0)* | result synth1part0!: no",
		},
		"a call at the end": {
			chat(a, stored("b", "gemini", `[{"text":"b","thoughtSignature":"c2ln"},{"functionCall":{"id":"1","name":"ls"}}]`)),
			"user: a | assistant: b* call(1)* | result 1!: Response was lost or interrupted.",
		},
		"media": {
			chat(stored("a", "user", `[`+image+`,{"inlineData":{"mimeType":"application/pdf","data":"BBBB"}},{"fileData":{"mimeType":"image/png","fileUri":"gs://b/a.png"}}]`)),
			"user: image(AAAA) document(BBBB) linkedImage(gs://b/a.png)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, c.content)
			assert.Equal(t, c.want, s.String())
			assert.Empty(t, s.Notes)
		})
	}
}

func TestCallThatNeverRan(t *testing.T) {
	assert.Contains(t, open(t, chat(user("a"), calling(call("1", "null")))).String(), `result 1!: {"output":"Command execution was interrupted`)
}

func TestTheStandInForAReplyIsNoAnswer(t *testing.T) {
	s := open(t, chat(user("a"), calling(call("1", `"x"`)), stored("b", "gemini", `[{"text":"[The previous response was interrupted before it completed.]"}]`)))
	assert.Nil(t, s.Messages[1].Get("stopReason"))
	assert.Equal(t, "error", s.Messages[3].Text("stopReason"))
}

func TestLayoutChangesNothing(t *testing.T) {
	for _, name := range []string{"gemini-cli.jsonl", "gemini-cli.json"} {
		sample := formattest.Sample(t, name)
		want := open(t, sample)
		require.Len(t, want.Messages, 5)
		for _, content := range []string{"\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\n" + strings.ReplaceAll(sample, "\n", "\n\n")} {
			assert.Equal(t, want.Messages, open(t, content).Messages, name)
		}
	}
}

func TestDamage(t *testing.T) {
	s := open(t, chat(user("a"), `{"id":"b","type":"gem`+reply("c"), `{"id":"d","ty`))
	assert.Equal(t, "user: a | assistant: c", s.String())
	assert.Len(t, s.Notes, 3)
	assert.Equal(t, chat(user("a"), reply("c")), s.Copied(t, "s"))

	_, err := formattest.Read(t, gemini.Format, formattest.Sample(t, "gemini-cli.json")[:400])
	require.ErrorContains(t, err, "the session is one JSON document, which is cut off")
}

func TestLargeFile(t *testing.T) {
	long := stored("b", "gemini", `"`+strings.Repeat("x", 5<<20)+`"`)
	s := open(t, chat(user("a"), long, user("c"), `{"$patch":{"updates":[{"id":"b","content":"short"}]}}`, `{"$set":{"lastUpdated":"now"}}`))
	assert.Equal(t, "user: a | assistant: short | user: c", s.String())
}

func TestSummary(t *testing.T) {
	summary, err := open(t, formattest.Sample(t, "gemini-cli.jsonl")).Summary()
	require.NoError(t, err)
	assert.Equal(t, store.Summary{ID: "5d1c7a52-8f0e-4b7a-9c33-2f6e1b0d4a77", Title: "The logo", Folder: "/home/ada/shop"}, summary)

	failure := stored("e", "error", `"[API Error: Bad image. (Status: 400)]"`)
	stuck := open(t, chat(user("a"), reply("b"), failure))
	for s, want := range map[*formattest.Session]store.Summary{
		stuck: {ID: "s", Failure: "Bad image. (Status: 400)", Status: 400},
		open(t, chat(user("a"), failure, reply("b"))): {ID: "s"},
		open(t, stuck.Copied(t, "copy")):              {ID: "copy"},
	} {
		summary, err := s.Summary()
		require.NoError(t, err)
		assert.Equal(t, want, summary)
	}
}
