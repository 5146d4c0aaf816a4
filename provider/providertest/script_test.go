package providertest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/providertest"
)

const hi = `{"model":"m","messages":[{"role":"user","content":"Hi"}]}`

var twoCalls = providertest.Answer{Calls: []providertest.Call{{Name: "ls"}, {Name: "cat", Arguments: `{"path":"a"}`}}}

func newServer(t *testing.T) *providertest.Server {
	server := providertest.NewServer()
	t.Cleanup(server.Close)
	return server
}

func TestScriptIsUsedOnlyByAcceptedGenerations(t *testing.T) {
	server := newServer(t)
	server.Script(providertest.Answer{Text: "first"}, providertest.Answer{})
	server.SetLimits(providertest.Limits{Bytes: len(hi)})
	for _, step := range []struct{ path, body, fragment string }{
		{"/v1/messages", `{}`, "at least one message"},
		{"/v1/messages", hi + " ", "request_too_large"},
		{"/v1/messages/count_tokens", hi, "input_tokens"},
		{"/v1/responses/compact", `{"input":"Hi"}`, providertest.Reply},
		{"/v1/messages", hi, "first"},
		{"/v1/messages", hi, `"content":[]`},
		{"/v1/messages", hi, providertest.Reply},
	} {
		_, _, text := post(t, server, step.path, step.body)
		assert.Contains(t, text, step.fragment, step.path)
	}
	server.Script(providertest.Answer{Text: "again"})
	_, _, text := post(t, server, "/v1/messages", hi)
	assert.Contains(t, text, "again")

	server.ScriptFunc(nil)
	_, _, text = post(t, server, "/v1/messages", hi)
	assert.Contains(t, text, `"msg_1"`)
}

func TestScriptedRefusalsAreRecorded(t *testing.T) {
	for _, test := range []struct {
		answer     providertest.Answer
		status     int
		constraint string
	}{
		{providertest.Answer{Refusal: &providertest.Refusal{Message: "100%"}}, 400, "script/refusal"},
		{providertest.Answer{Refusal: &providertest.Refusal{Constraint: "mine", Status: 529}, InStream: true}, 529, "mine"},
		{providertest.Answer{Refusal: &providertest.Refusal{Status: 42}}, 400, "script/invalid-answer"},
		{providertest.Answer{Calls: []providertest.Call{{Name: "ls", Arguments: "[]"}}}, 400, "script/invalid-answer"},
	} {
		server := newServer(t)
		server.Script(test.answer)
		status, _, _ := post(t, server, "/v1/messages", hi)
		assert.Equal(t, test.status, status)
		assertBreaks(t, server.Requests()[0].Err, test.constraint)
	}
}

func TestScriptFuncWithOverlappingRequests(t *testing.T) {
	const clients = 8
	server := newServer(t)
	var arrived, done sync.WaitGroup
	arrived.Add(clients)
	server.ScriptFunc(func(n int, req providertest.Request) providertest.Answer {
		arrived.Done()
		arrived.Wait()
		assert.Len(t, server.Requests(), clients)
		assert.JSONEq(t, hi, string(req.Body))
		return providertest.Answer{Text: "turn_" + strconv.Itoa(n), Calls: twoCalls.Calls}
	})
	var seen sync.Map
	for range clients {
		done.Go(func() {
			_, _, text := post(t, server, "/v1/messages", hi)
			names := regexp.MustCompile(`(turn|msg|toolu)_\d+`).FindAllString(text, -1)
			assert.Len(t, names, 4)
			for _, name := range names {
				_, repeated := seen.LoadOrStore(name, true)
				assert.False(t, repeated, name)
			}
		})
	}
	done.Wait()
}

func TestScriptedChatCallsCanBeEchoedToEachProvider(t *testing.T) {
	for _, target := range []struct{ url, model string }{
		{"https://api.openai.com/v1/chat/completions", "gpt-5"},
		{"https://api.mistral.ai/v1/chat/completions", "mistral-large"},
		{"http://localhost/v1/agents/completions", ""},
		{"https://api.moonshot.ai/v1/chat/completions", "kimi-k2"},
		{"https://api.deepseek.com/chat/completions", "deepseek-reasoner"},
		{"https://openrouter.ai/api/v1/chat/completions", "google/gemini-3-pro"},
		{"https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", "gemini-3-pro"},
	} {
		t.Run(target.url, func(t *testing.T) {
			server := newServer(t)
			server.Script(twoCalls, twoCalls, twoCalls)
			client := &http.Client{Transport: server.Transport()}
			history := `{"role":"user","content":"Hi"}`
			for range 3 {
				body := fmt.Sprintf(`{"model":%q,"tools":[{}],"messages":[%s]}`, target.model, history)
				resp, err := client.Post(target.url, "application/json", strings.NewReader(body))
				require.NoError(t, err)
				var completion struct {
					Choices []struct{ Message json.RawMessage }
				}
				require.NoError(t, json.NewDecoder(resp.Body).Decode(&completion))
				require.NoError(t, resp.Body.Close())
				require.Len(t, completion.Choices, 1, "%v", server.Requests())

				message := string(completion.Choices[0].Message)
				history += "," + message
				for _, id := range regexp.MustCompile(`"id":("\w+")`).FindAllStringSubmatch(message, -1) {
					history += `,{"role":"tool","content":"ok","tool_call_id":` + id[1] + `}`
				}
			}
			assert.Equal(t, 6, strings.Count(history, "tool_call_id"))
		})
	}
}
