package providertest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/turnwash/turnwash/provider/providertest"
)

func post(t *testing.T, server *providertest.Server, path, body string) (status int, contentType, text string) {
	t.Helper()
	resp, err := http.Post(server.URL+path, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, resp.Header.Get("Content-Type"), string(data)
}

func TestServerAnswers(t *testing.T) {
	const (
		messages = `"messages":[{"role":"user","content":"Hi"}]`
		contents = `{"contents":[{"parts":[{"text":"Hi"}]}]}`
		sse      = "text/event-stream"
		frames   = "application/vnd.amazon.eventstream"
	)
	for _, test := range []struct{ path, body, contentType, fragment string }{
		{"/v1/messages", `{"stream":true,` + messages + `}`, sse, "event: message_stop"},
		{"/v1/messages/count_tokens", `{` + messages + `}`, "application/json", "input_tokens"},
		{"/model/m/invoke-with-response-stream", `{` + messages + `}`, frames, `{"bytes":`},
		{"/v1/chat/completions", `{"stream":true,` + messages + `}`, sse, "data: [DONE]"},
		{"/v1/responses", `{"stream":true,"input":"Hi"}`, sse, "event: response.completed"},
		{"/v1/models/m:streamGenerateContent", contents, "application/json", `[{"candidates"`},
		{"/v1internal:streamGenerateContent?alt=sse", `{"request":` + contents + `}`, sse, `data: {"response":`},
		{"/model/m/converse-stream", `{"messages":[{"role":"user","content":[{"text":"Hi"}]}]}`, frames, providertest.Reply},
	} {
		t.Run(test.path, func(t *testing.T) {
			server := providertest.NewServer()
			defer server.Close()
			status, contentType, text := post(t, server, test.path, test.body)
			if status != http.StatusOK || contentType != test.contentType || !strings.Contains(text, test.fragment) {
				t.Errorf("got %d %s %q", status, contentType, text)
			}
			if got := server.Requests(); len(got) != 1 || got[0].URL != server.URL+test.path || string(got[0].Body) != test.body {
				t.Errorf("recorded %+v", got)
			}
		})
	}
}

func TestMarkStale(t *testing.T) {
	for _, test := range []struct {
		path, body, fragment string
		status               int
	}{
		{"/v1/messages", `{"messages":[{"role":"assistant","content":[{"type":"thinking","signature":"rs_1"},{"type":"text","text":"a"}]}]}`,
			"Invalid `signature`", 400},
		{"/v1/messages", `{"messages":[{"role":"assistant","content":[{"type":"redacted_thinking","data":"rs_1"}]}]}`, "Invalid `data`", 400},
		{"/model/m/converse", `{"messages":[{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"signature":"rs_1"}}}]}]}`,
			"Invalid `signature`", 400},
		{"/v1/chat/completions", `{"messages":[{"role":"assistant","content":"a","reasoning_details":[{"signature":"rs_1"}]}]}`, "Invalid `signature`", 400},
		{"/v1/responses", `{"input":[{"type":"reasoning","summary":[],"encrypted_content":"rs_1"}]}`, "invalid_encrypted_content", 400},
		{"/v1/responses", `{"input":[{"id":"rs_1"}]}`, "Item with id 'rs_1' not found", 404},
		{"/v1/models/m:generateContent", `{"contents":[{"role":"model","parts":[{"text":"a","thought_signature":"rs_1"}]}]}`,
			"Corrupted thought signature", 400},
	} {
		t.Run(test.path, func(t *testing.T) {
			server := providertest.NewServer()
			defer server.Close()
			if status, _, text := post(t, server, test.path, test.body); status != http.StatusOK {
				t.Fatalf("while fresh: %d %s", status, text)
			}
			server.MarkStale("rs_1")
			if status, _, text := post(t, server, test.path, test.body); status != test.status || !strings.Contains(text, test.fragment) {
				t.Errorf("once stale: %d %s", status, text)
			}
		})
	}
}
