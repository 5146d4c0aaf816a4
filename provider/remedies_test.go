package provider_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

func TestRemedies(t *testing.T) {
	picture := func(width int) string {
		return `{"type":"image_url","image_url":{"url":"data:image/png;base64,` + widePNG(t, width) + `"}}`
	}
	link := func(name string) string {
		return `{"type":"image_url","image_url":{"url":"https://example.com/` + name + `"}}`
	}
	says := func(parts ...string) string { return `{"role":"user","content":[` + strings.Join(parts, ",") + `]}` }
	house := func(messages ...string) string { return chatWith("house", "", strings.Join(messages, ",")) }
	items := func(members string, items ...string) string {
		return `{"model":"gpt-5.2",` + members + `"input":[` + ask + "," + strings.Join(items, ",") + "," + ask + `]}`
	}
	const (
		reply = `{"role":"assistant","content":"KEPT"}`
		loop  = `{"role":"assistant","tool_calls":[{"id":"call_odd.1","type":"function","function":{"name":"f","arguments":"{}"},"index":0}]},` +
			`{"role":"tool","tool_call_id":"call_odd.1","content":"KEPT"}`
	)
	for name, c := range map[string]struct{ url, body, dislikes, message, keeps string }{
		"an image by position, after a merge": {gatewayURL, house(says(picture(3)), `{"role":"assistant","content":""}`, says(picture(4), picture(5))),
			widePNG(t, 4), "messages[1].content[0]: invalid image", widePNG(t, 5)},
		"an image that only the server cannot use": {gatewayURL, house(says(picture(3)), reply, says(picture(4))), widePNG(t, 4), "Could not process image",
			widePNG(t, 3)},
		"the first of two equal images": {gatewayURL, house(says(picture(3), picture(3), picture(4)), reply, says(picture(5))), widePNG(t, 3),
			"messages[0].content[0]: invalid image", widePNG(t, 4)},
		"a dead link": {gatewayURL, house(says(`{"type":"image_url","image_url":{"url":"https://example.com/a"}}`), reply, says(picture(3))),
			"example.com", "Timeout while downloading the image", widePNG(t, 3)},
		"an earlier image, and not the latest": {gatewayURL, house(says(picture(3)), reply, says(picture(4))), widePNG(t, 3), "Could not process image",
			widePNG(t, 4)},
		"one link of two": {gatewayURL, house(says(link("dead")), reply, says(link("live"))), "dead",
			"Error while downloading https://example.com/dead.", "live"},
		"the thinnest image":    {gatewayURL, house(says(picture(1)), reply, says(picture(4))), widePNG(t, 1), "image too small", widePNG(t, 4)},
		"a part without a name": {gatewayURL, house(says(picture(3)), reply, ask), "image_url", "Unexpected item type in content.", "KEPT"},
		"a bare member":         {gatewayURL, house(`{"role":"user","content":"KEPT","stamp":1}`), "stamp", "Unknown field stamp in message", "KEPT"},
		"a bare type": {responsesURL, items("", `{"type":"local_note","data":{"text":"KEPT"}}`), "local_note",
			"Item type local_note is not implemented", "KEPT"},
		"a gateway's thinking": {gatewayURL,
			house(ask, `{"role":"assistant","content":"KEPT","thinking_blocks":[{"signature":"SEALED"}]}`, ask), "SEALED", foreignError, "KEPT"},
		"a tool that is gone": {messagesURL, claude("", ask+`,{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]},`+
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"tool_reference","tool_name":"KEPT"}]}]}`),
			"tool_reference", "Tool reference 'KEPT' not found in available tools", "KEPT"},
		"only the place of an item": {responsesURL, items("", `{"type":"web_search_call","id":"ws_1"}`, reply), `"type":"web_search_call"`,
			"Missing required parameter: 'input[1].action'.", "KEPT"},
		"only the id of an item": {responsesURL, items("", `{"type":"web_search_call","id":"ws_1"}`, reply), `"type":"web_search_call"`,
			"We have no record of ws_1", "KEPT"},
		"only the place of an image": {gatewayURL, house(says(picture(3), picture(4))), widePNG(t, 3), "messages[0].content[0]: this must go", widePNG(t, 4)},
		"only the name of a member":  {gatewayURL, house(`{"role":"user","content":"KEPT","sent_at":1}`), "sent_at", "sent_at is forbidden here", "KEPT"},
		"a file, among types that would do": {gatewayURL, house(says(`{"type":"file","file":{"file_id":"f"}}`, picture(3))), "file_id",
			"Invalid value: file. Supported values: 'text','image_url'", widePNG(t, 3)},
		"a narrow limit": {gatewayURL, house(says(picture(900))), widePNG(t, 900),
			"image dimensions 900x2 exceed the maximum of 512 pixels", "image/jpeg"},
		"sound": {gatewayURL, house(says(`{"type":"input_audio","input_audio":{"data":"UklGRg=="}}`, picture(3))), "input_audio",
			"This model does not support audio input", widePNG(t, 3)},
		"a member of a call": {gatewayURL, house(ask, loop), `"index"`,
			"messages.1.assistant.tool_calls.0.index: Extra inputs are not permitted", "KEPT"},
		"a member without a place": {gatewayURL, house(`{"role":"user","content":"KEPT","ts":1}`), `"ts"`, "Unrecognized key(s) in object: 'ts'", "KEPT"},
		"ids of nine":              {gatewayURL, house(ask, loop), "call_odd", "Tool call IDs should be alphanumeric strings with length 9!", "KEPT"},
		"no tool role":             {gatewayURL, house(ask, loop), `"tool"`, "Conversation roles must alternate user/assistant", "KEPT"},
		"a prefill":                {gatewayURL, house(ask, reply), `"KEPT"}]`, "The last message must have the role user", "KEPT"},
		"a developer": {gatewayURL, house(`{"role":"developer","content":"KEPT"}`, ask), "developer",
			"messages[0].role: unknown variant `developer`, expected one of `system`, `user`", `"system"`},
		"an unknown role": {gatewayURL, house(ask, `{"role":"critic","content":"KEPT"}`), "critic",
			"Invalid value: 'critic'. Supported values are: 'system', 'user'", "KEPT"},
		"a long result": {responsesURL, items("", `{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}`,
			`{"type":"function_call_output","call_id":"a","output":"KEPT`+strings.Repeat("x", 30000)+`"}`), strings.Repeat("x", 20000),
			"Invalid 'input[2].output': string too long. Expected a string with maximum length 20000.", "KEPT"},
		"an item type": {responsesURL, items("", `{"type":"web_search_call","id":"ws_1","action":{"query":"KEPT"}}`), "web_search_call",
			"input[1]: unsupported item type", "KEPT"},
		"a call by reference": {responsesURL, items("", `{"type":"item_reference","id":"fc_1"}`,
			`{"type":"function_call_output","call_id":"a","output":"KEPT"}`), "fc_1", "Item with id 'fc_1' not found.", "Tool output"},
		"a tool's container": {responsesURL, items(`"tools":[{"type":"code_interpreter","container":"cntr_1"}],`, reply), "cntr_1",
			"Container is expired.", `{"type":"auto"}`},
		"Claude's container": {messagesURL, claude(`"container":"container_1",`, ask), "container_1", "Container container_1 has expired", `"q"`},
		"citations of a search": {messagesURL, claude("", ask+
			`,{"role":"assistant","content":[{"type":"text","text":"KEPT","citations":[{"encrypted_index":"SEALED"}]}]},`+ask), "SEALED",
			"Invalid `encrypted_index` in `text` block", "KEPT"},
		"a part that Gemini lacks": {geminiURL, `{"contents":[{"role":"user","parts":[{"text":"q"},{"sideNote":{"text":"KEPT"}}]}]}`, "sideNote",
			`Unknown name "sideNote" at 'contents[0].parts[1]': Cannot find field.`, "KEPT"},
		"Gemini's call ids": {geminiURL, `{"contents":[{"role":"user","parts":[{"text":"q"}]},` +
			`{"role":"model","parts":[{"functionCall":{"id":"a","name":"f"}}]},` +
			`{"role":"user","parts":[{"functionResponse":{"id":"a","name":"f","response":{"a":"KEPT"}}}]}]}`,
			`"id"`, `Unknown name "id" at 'contents[1].parts[0].function_call': Cannot find field.`, "KEPT"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPicky(c.dislikes, http.StatusBadRequest, c.message, provider.WithRecovery())
			require.Equal(t, "accepted", p.ask(t, c.url, c.body), p.got)
			accepted := p.got[len(p.got)-1]
			assert.Contains(t, accepted, c.keeps)
			p.got = nil
			p.ask(t, c.url, c.body)
			assert.Equal(t, []string{accepted}, p.got[1:], "the suspected steps are the second attempt")
		})
	}
}

func TestALessonSparesLaterRequests(t *testing.T) {
	asks := func(item string) string { return `{"model":"gpt-5.2","input":[` + item + `]}` }
	file := func(id string) string {
		return asks(`{"role":"user","content":[{"type":"input_file","file_id":"` + id + `"}]}`)
	}
	long := strings.Repeat("x", 3000)
	for name, c := range map[string]struct{ refused, dislikes, message, later string }{
		"another file": {file("f-1"), "f-1", "File not found", file("f-2")},
		"a user's text": {
			asks(`{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":"y` + long + `"}`),
			"y" + long, "Invalid 'input[1].output': string too long. Expected a string with maximum length 2000.",
			asks(`{"role":"user","content":"` + long + `"}`),
		},
	} {
		p := newPicky(c.dislikes, http.StatusBadRequest, c.message, provider.WithRecovery())
		require.Equal(t, "accepted", p.ask(t, responsesURL, c.refused), name)
		p.ask(t, responsesURL, c.later)
		assert.Equal(t, c.later, p.got[len(p.got)-1], name)
	}
}

func TestLessonsStayWithTheirUpstreamModelAndCredential(t *testing.T) {
	p := newPicky(refusedSignature, http.StatusBadRequest, foreignError, provider.WithRecovery())
	body := thinkingRequest("", refusedSignature)
	firstSent := func(url, key, body string) string {
		p.got = nil
		req := post(t, url, strings.NewReader(body))
		req.Header.Set("X-Api-Key", key)
		resp, err := p.transport.RoundTrip(req)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		return p.got[0]
	}
	firstSent(messagesURL, "1", body)
	body = thinkingRequest("", refusedSignature, "bGF0ZXI=")
	firstSent(messagesURL, "1", body)
	assert.NotContains(t, firstSent(messagesURL, "1", body), refusedSignature)
	assert.Contains(t, firstSent(messagesURL, "2", body), refusedSignature)
	assert.Contains(t, firstSent("https://fallback.test/v1/messages", "1", body), refusedSignature)
	assert.Contains(t, firstSent(messagesURL, "1", strings.Replace(body, "sonnet", "opus", 1)), refusedSignature)
}

func TestARemedyOfOnesOwn(t *testing.T) {
	p := newPicky("question", http.StatusTeapot, "E17", provider.WithRemedy(provider.Remedy{
		Name:    "house rule",
		Matches: func(_ int, body []byte) bool { return bytes.Contains(body, []byte("E17")) },
		Rules: []chain.Rule{{Name: "reword", Middleware: chain.EachText(chain.User, func(_ *chain.Turn, text string) string {
			return strings.ReplaceAll(text, "question", "query")
		}, "the gateway refuses the word; replace it")}},
	}))
	for range 2 {
		assert.Equal(t, "accepted", p.ask(t, messagesURL, thinkingRequest("")))
	}
	assert.Len(t, p.got, 4)
	assert.Equal(t, []string{"house rule", "house rule"}, p.retries)
}

func TestTheAllowedAttemptsAndThenTheFirstRefusal(t *testing.T) {
	var refused []provider.Refusal
	var cut []int
	sent := 0
	transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
		sent++
		return respond(http.StatusBadRequest, fmt.Sprint("Input is too long, try ", sent)), req.Body.Close()
	}), provider.WithFit(), provider.WithAttempts(4),
		provider.OnRefusal(func(_ context.Context, r provider.Report) { refused = append(refused, *r.Refusal) }),
		provider.OnReport(func(_ context.Context, r provider.Report) { cut = append(cut, r.Cut()) }))
	resp, err := transport.RoundTrip(post(t, messagesURL, strings.NewReader(claude("", `{"role":"user","content":"`+strings.Repeat("word ", 20000)+`"}`))))
	require.NoError(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Equal(t, "Input is too long, try 1", string(text))
	assert.Equal(t, []provider.Refusal{{Status: 400, Kind: "too many tokens", Message: -1, Block: -1, Attempts: 4, Exhausted: true}}, refused)
	assert.IsIncreasing(t, cut[1:], "the second attempt is the first again")
}

func TestARefusalNamesTheCallersOwnMessage(t *testing.T) {
	var log strings.Builder
	p := newPicky("SECRET", http.StatusBadRequest, "messages.2.content.1: SECRET is no good",
		provider.OnRefusal(provider.LogTo(slog.New(slog.NewTextHandler(&log, nil)))))
	p.ask(t, messagesURL, claude("", ask+`,{"role":"assistant","content":[]},`+ask+`,{"role":"assistant","content":"r"},`+ask+
		`,{"role":"user","content":[{"type":"text","text":"SECRET"}]}`))
	assert.Regexp(t, `level=WARN msg="request refused" .* status=400 kind=unknown attempts=2 message=5 block=0`, log.String())
	assert.NotContains(t, log.String(), "SECRET")
}

func TestDocumentedLimitsHoldUpFront(t *testing.T) {
	document := `{"document":{"name":"d%d","format":"txt","source":{"bytes":"QQ=="}}},`
	var blocks string
	for i := range 6 {
		blocks += fmt.Sprintf(document, i)
	}
	out, report := fix(t, converseURL, `{"messages":[{"role":"user","content":[`+blocks+`{"text":"q"}]}]}`, provider.Minimal())
	assert.NotContains(t, out, "d0")
	assert.Contains(t, out, "d1")
	assert.Positive(t, report.Cut())

	_, report = fix(t, messagesURL, claude("", `{"role":"user","content":"`+strings.Repeat("a", 32_000_000)+`"}`))
	assert.Equal(t, 32_000_000, report.OverLimit)
}

func TestCompressedRequests(t *testing.T) {
	for _, name := range codings {
		send := func(body string, opts ...provider.Option) (string, provider.Report) {
			req := post(t, messagesURL, strings.NewReader(body))
			req.Header.Set("Content-Encoding", name)
			return trip(t, req, opts...)
		}
		sound := packed(t, name, thinkingRequest(`"system":"`+strings.Repeat("a", 5000)+`",`))
		sent, _ := send(sound)
		assert.Equal(t, sound, sent, name)

		sent, _ = send(packed(t, name, lostResult(t)))
		decoder, err := httpbody.NewDecoder(name, strings.NewReader(sent))
		require.NoError(t, err)
		plain, err := io.ReadAll(decoder)
		require.NoError(t, err)
		assert.Contains(t, string(plain), "tool_result", name)

		sent, report := send(sound, provider.WithMaxBytes(4000))
		assert.Equal(t, sound, sent, name)
		assert.ErrorAs(t, report.Skipped, new(*codec.LimitError), name)
	}
}
