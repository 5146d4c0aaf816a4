package providertest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/providertest"
)

func TestCheckOllama(t *testing.T) {
	const url = "http://localhost:11434/api/chat"
	for _, test := range []struct{ messages, breaks string }{
		{``, ""},
		{`{"role":"user","content":"a","images":["YQ=="]}`, ""},
		{`{"role":"assistant","thinking":"a","tool_calls":[{"function":{"name":"f","arguments":{}}}]}`, ""},
		{`{"role":"tool","tool_name":"f","content":null}`, ""},
		{`{"role":"user","content":[{"type":"text","text":"a"}]}`, "ollama/content-type"},
		{`{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"}}]}`, "ollama/arguments-type"},
		{`{"role":"user","images":["data:image/png;base64,YQ=="]}`, "ollama/image-encoding"},
		{`{"role":"user","images":["YQ"]}`, "ollama/image-encoding"},
		{`{"role":"user","images":["-_-_"]}`, "ollama/image-encoding"},
		{`{"role":"user","images":"YQ=="}`, "ollama/field-type"},
		{`{"role":"assistant","thinking":true}`, "ollama/field-type"},
		{`7`, "ollama/field-type"},
	} {
		t.Run(test.messages, func(t *testing.T) {
			assertBreaks(t, providertest.Check(url, []byte(`{"model":"m","messages":[`+test.messages+`]}`)), strings.Fields(test.breaks)...)
		})
	}
	assertBreaks(t, providertest.Check(url, []byte(`{}`)), "ollama/no-model")
}

func TestOllamaAnswers(t *testing.T) {
	const unstreamed = `{"model":"m","stream":false}`
	calling := providertest.Answer{Text: "Looking.", Calls: twoCalls.Calls}
	refusing := providertest.Answer{Refusal: &providertest.Refusal{Status: 500, Message: "gone"}, InStream: true}
	server := newServer(t)
	server.Script(calling, calling, refusing, refusing)

	_, contentType, text := post(t, server, "/api/chat", hi)
	assert.Equal(t, "application/x-ndjson", contentType)
	lines := strings.Split(strings.TrimSpace(text), "\n")
	require.Len(t, lines, 4)
	for i, fragment := range []string{`"content":"Looking."`, `"arguments":{}`, `"arguments":{"path":"a"}`, `"done":true`} {
		assert.Contains(t, lines[i], fragment)
	}

	_, contentType, text = post(t, server, "/api/chat", unstreamed)
	assert.Equal(t, "application/json", contentType)
	assert.Regexp(t, `"done":true.*Looking.*"ls".*"cat"`, text)

	for _, test := range []struct {
		body   string
		status int
	}{{hi, http.StatusOK}, {unstreamed, http.StatusInternalServerError}} {
		status, _, text := post(t, server, "/api/chat", test.body)
		assert.Equal(t, test.status, status)
		assert.JSONEq(t, `{"error":"gone"}`, text)
	}
}
