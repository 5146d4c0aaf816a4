package session_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/gemini"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func chat(lines ...string) string {
	return `{"sessionId":"s","projectHash":"h"}` + "\n" + strings.Join(lines, "\n") + "\n"
}

func chatMessage(id, kind, content string, members ...string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2026-03-02T09:00:00Z","type":%q,"content":%s}`, id, kind,
		strings.Join(append([]string{content}, members...), ","))
}

// user and model return a message whose text is its id.
func user(id string) string  { return chatMessage(id, "user", `[{"text":"`+id+`"}]`) }
func model(id string) string { return chatMessage(id, "gemini", `"`+id+`"`, `"model":"gemini-x"`) }

func calling(calls ...string) string {
	return chatMessage("calls", "gemini", `""`, `"toolCalls":[`+strings.Join(calls, ",")+`]`)
}

func call(id, result string) string {
	return `{"id":"ls__` + id + `","name":"ls","args":{},"result":` + result + `}`
}

func response(id, text string) string {
	return `{"functionResponse":{"id":"ls__` + id + `","name":"ls","response":{"output":"` + text + `"}}}`
}

func openGemini(t *testing.T, content string) *indexed {
	t.Helper()
	return mustIndex(t, gemini.Format, content)
}

func TestGeminiHistory(t *testing.T) {
	a, b, c, d := user("a"), model("b"), user("c"), model("d")
	const image = `{"inlineData":{"mimeType":"image/png","data":"AAAA"}}`
	thinks := chatMessage("t", "gemini", `""`, `"thoughts":[{"subject":"s","description":"d"}]`)
	for name, c := range map[string]struct{ content, want string }{
		"a replaced id keeps its place": {chat(a, b, c, chatMessage("b", "gemini", `"new"`)), "user: a | assistant: new | user: c"},
		"rewind":                        {chat(a, b, c, d, `{"$rewindTo":"c"}`, user("e")), "user: a | assistant: b | user: e"},
		"rewind to an unknown id":       {chat(a, b, `{"$rewindTo":"x"}`, c), "user: c"},
		"a new list":                    {chat(a, b, `{"$set":{"messages":[`+c+`,`+d+`]}}`), "user: c | assistant: d"},
		"a document on one line":        {`{"sessionId":"s","projectHash":"h","messages":[` + a + `,` + b + `]}`, "user: a | assistant: b"},
		"patches": {
			chat(a, b, `{"$patch":{"id":"a","content":"x"}}`, `{"$patch":{"updates":[{"id":"a","content":"y"}]}}`), "user: y | assistant: b",
		},
		"a replacement undoes a patch": {chat(a, `{"$patch":{"id":"a","content":"x"}}`, a), "user: a"},
		"compression": {
			chat(a, b, c, d, user("S"), model("ok"), `{"$patch":{"removeIds":["a","b"],"orderIds":["S","ok","c","d","c"]}}`),
			"user: S | assistant: ok | user: c | assistant: d",
		},
		"what is only for display": {
			chat(chatMessage("w", "user", `"<session_context>"`), a, chatMessage("i", "info", `"x"`), chatMessage("h", "user", `" /help"`),
				chatMessage("e", "error", `"x"`), b),
			"user: a | assistant: b",
		},
		"the workspace opens a history that has lost its prompt": {
			chat(chatMessage("w", "user", `"<session_context>"`), chatMessage("p", "user", `"/etc is what?"`), b), "user: <session_context> | assistant: b",
		},
		"adjacent messages join": {chat(a, c, b, thinks, d), "user: a c | assistant: b d"},
		"a result in its call": {
			chat(a, calling(call("1", `"x"`), call("2", "["+response("2", "y")+","+image+"]"))),
			"user: a | assistant: call(1)* call(2) | result 1: x | result 2: y image(AAAA)",
		},
		"a patched result": {
			chat(a, calling(call("1", `"x"`)), `{"$patch":{"id":"calls","toolCalls":[{"id":"ls__1","result":"y"}]}}`),
			"user: a | assistant: call(1)* | result 1: y",
		},
		"the user's copy of it counts": {
			chat(a, calling(call("1", `"x"`), call("2", `"y"`)), chatMessage("r", "user", "["+response("1", "z")+`,{"text":"hint"}]`)),
			"user: a | assistant: call(1)* call(2) | result 1: z | result 2: y | user: hint",
		},
		"a thought after a result": {
			chat(a, calling(call("1", `"x"`)), thinks),
			"user: a | assistant: call(1)* | result 1: x | assistant: [The previous response was interrupted before it completed.]",
		},
		"calls without ids": {
			chat(a, chatMessage("b", "gemini", `[{"functionCall":{"name":"ls"}}]`),
				chatMessage("r", "user", `[{"functionResponse":{"name":"ls","response":{"error":"no"}}}]`)),
			"user: a | assistant: call(synth1part0)* | result synth1part0!: no",
		},
		"a call at the end": {
			chat(a, chatMessage("b", "gemini", `[{"text":"b","thoughtSignature":"c2ln"},{"functionCall":{"id":"1","name":"ls"}}]`)),
			"user: a | assistant: b* call(1)* | result 1!: Response was lost or interrupted.",
		},
		"media": {
			chat(chatMessage("a", "user",
				`[`+image+`,{"inlineData":{"mimeType":"application/pdf","data":"BBBB"}},{"fileData":{"mimeType":"image/png","fileUri":"gs://b/a.png"}}]`)),
			"user: image(AAAA) document(BBBB) linkedImage(gs://b/a.png)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := openGemini(t, c.content)
			assert.Equal(t, c.want, s.String())
			assert.Empty(t, s.Notes)
		})
	}
}

func TestGeminiCallThatNeverRan(t *testing.T) {
	assert.Contains(t, openGemini(t, chat(user("a"), calling(call("1", "null")))).String(), `result 1!: {"output":"Command execution was interrupted`)
}

func TestGeminiTheStandInForAReplyIsNoAnswer(t *testing.T) {
	s := openGemini(t, chat(user("a"), calling(call("1", `"x"`)),
		chatMessage("b", "gemini", `[{"text":"[The previous response was interrupted before it completed.]"}]`)))
	assert.Nil(t, s.Messages[1].Get("stopReason"))
	assert.Equal(t, "error", s.Messages[3].Text("stopReason"))
}

func TestGeminiLayoutChangesNothing(t *testing.T) {
	for _, name := range []string{"gemini-cli.jsonl", "gemini-cli.json"} {
		sample := readSample(t, name)
		want := openGemini(t, sample)
		require.Len(t, want.Messages, 5)
		for _, content := range []string{"\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\n" + strings.ReplaceAll(sample, "\n", "\n\n")} {
			assert.Equal(t, want.Messages, openGemini(t, content).Messages, name)
		}
	}
}

func TestGeminiDamage(t *testing.T) {
	s := openGemini(t, chat(user("a"), `{"id":"b","type":"gem`+model("c"), `{"id":"d","ty`))
	assert.Equal(t, "user: a | assistant: c", s.String())
	assert.Len(t, s.Notes, 3)
	assert.Equal(t, chat(user("a"), model("c")), s.copied(t, "s"))

	_, err := index(t, gemini.Format, readSample(t, "gemini-cli.json")[:400])
	require.ErrorContains(t, err, "the session is one JSON document, which is cut off")
}

func TestGeminiLargeFile(t *testing.T) {
	long := chatMessage("b", "gemini", `"`+strings.Repeat("x", 5<<20)+`"`)
	s := openGemini(t, chat(user("a"), long, user("c"), `{"$patch":{"updates":[{"id":"b","content":"short"}]}}`, `{"$set":{"lastUpdated":"now"}}`))
	assert.Equal(t, "user: a | assistant: short | user: c", s.String())
}

func TestGeminiSummary(t *testing.T) {
	summary := openGemini(t, readSample(t, "gemini-cli.jsonl")).Summary()
	assert.Equal(t, store.Summary{ID: "5d1c7a52-8f0e-4b7a-9c33-2f6e1b0d4a77", Title: "The logo", Folder: "/home/ada/shop", Failures: 1}, summary)

	failure := chatMessage("e", "error", `"[API Error: Bad image. (Status: 400)]"`)
	stuck := openGemini(t, chat(user("a"), model("b"), failure))
	for s, want := range map[*indexed]store.Summary{
		stuck: {ID: "s", Failure: "Bad image. (Status: 400)", Status: 400, Failures: 1},
		openGemini(t, chat(user("a"), failure, model("b"))): {ID: "s"},
		openGemini(t, stuck.copied(t, "copy")):              {ID: "copy"},
	} {
		assert.Equal(t, want, s.Summary())
		require.NoError(t, s.Err())
	}
}
