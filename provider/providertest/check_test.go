package providertest_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/turnwash/turnwash/provider/providertest"
)

// tolerated lists the constraints that Check does not enforce, because providers do so only sometimes.
var tolerated = []string{
	"gemini/empty-part", "gemini/response-order", "gemini/text-after-response",
	"mistral/user-after-tool", "responses/missing-reasoning", "vertex/call-id",
}

func assertBreaks(t *testing.T, err error, constraints ...string) {
	t.Helper()
	if len(constraints) == 0 && err != nil {
		t.Errorf("refused: %v", err)
	}
	for _, constraint := range constraints {
		if err == nil || !strings.Contains(err.Error(), constraint+": ") {
			t.Errorf("got %v, want a refusal for %s", err, constraint)
		}
	}
}

func TestCheckSampleCases(t *testing.T) {
	files, err := filepath.Glob("../../testdata/cases/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no sample cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var sample struct {
				URL      string
				Body     json.RawMessage
				BodyText string `json:"body_text"`
				Breaks   []string
			}
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if err := json.Unmarshal(data, &sample); err != nil {
				t.Fatal(err)
			}
			if sample.BodyText != "" {
				sample.Body = []byte(sample.BodyText)
			}
			var want []string
			for _, constraint := range sample.Breaks {
				if !slices.Contains(tolerated, constraint) {
					want = append(want, strings.Replace(constraint, "anthropic/lone-surrogate", "any/lone-surrogate", 1))
				}
			}
			assertBreaks(t, providertest.Check(sample.URL, sample.Body), want...)
		})
	}
}

func TestCheckDependsOnHostAndModel(t *testing.T) {
	const (
		prefill = `{"messages":[{"role":"user","content":"a"},{"role":"assistant","content":"b"}]}`
		dotted  = `{"messages":[{"role":"assistant","tool_calls":[{"id":"c1","function":{"name":"a.b","arguments":"{}"}}]},` +
			`{"role":"tool","tool_call_id":"c1","content":"x"}]}`
		unsigned = `{"contents":[{"parts":{"text":"a"}},` +
			`{"role":"model","parts":[{"function_call":{"name":"f"}}]},{"parts":[{"function_response":{"name":"f"}}]}]}`
	)
	for _, test := range []struct{ url, body, breaks string }{
		{"http://127.0.0.1/model/anthropic.claude-sonnet-4-20250514-v1%3A0/invoke", prefill, ""},
		{"http://127.0.0.1/model/arn%3Aaws%2Fus.anthropic.claude-opus-4-6-v1/invoke", prefill, "anthropic/prefill-unsupported"},
		{"http://127.0.0.1/v1/publishers/anthropic/models/claude-sonnet-5:rawPredict", prefill, "anthropic/prefill-unsupported"},
		{"http://[::1]:9/v1/chat/completions", dotted, "chat/call-name"},
		{"https://llm.example.com/v1/chat/completions", dotted, ""},
		{"https://api.mistral.ai/v1/chat/completions", dotted, "mistral/call-id"},
		{"http://localhost/v1/models/gemini-2.5-pro:generateContent", unsigned, ""},
		{"http://localhost/v1/models/gemini-3-pro:generateContent", unsigned, "gemini/signature-missing"},
		{"http://localhost/v1/responses", `{"input":"\ud83d\ude00 \\ud83d"}`, ""},
		{"http://localhost/v1/responses", `{"input":"\ude00"}`, "any/lone-surrogate"},
		{"http://localhost/v1/responses", `null`, "any/invalid-json"},
		{"http://localhost/v1/messages", `{"messages":[7,{"content":[null]}]}`, "anthropic/empty-content"},
		{"http://localhost/v1/embeddings", `{}`, "any/unknown-path"},
	} {
		t.Run(test.url, func(t *testing.T) {
			assertBreaks(t, providertest.Check(test.url, []byte(test.body)), strings.Fields(test.breaks)...)
		})
	}
}
