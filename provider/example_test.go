package provider_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func ExampleNewTransport() {
	client := &http.Client{Transport: provider.NewTransport(nil)}
	_ = client // hand it to any SDK
}

func ExampleSanitize() {
	body := []byte(`{"model":"gpt-5.2","input":[{"type":"function_call","call_id":"c1","name":"ls","arguments":"{}"}]}`)
	out, report, err := provider.Sanitize(context.Background(), nil, body, provider.Target{Provider: "openai", API: provider.Responses})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Changes[0])
	fmt.Println(strings.ReplaceAll(string(out), "},{", "},\n{")) // one item on each line
	// Output:
	// message 0, block 0: pair-tool-calls: the call has no result; add an error result
	// {"model":"gpt-5.2","input":[{"type":"function_call","call_id":"c1","name":"ls","arguments":"{}"},
	// {"type":"function_call_output","call_id":"c1","output":"aborted: No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."}]}
}

// A custom rule works on every format. The preset runs after it, and repairs the history as usual.
func ExampleWithRulesFirst() {
	redact := chain.Rule{Name: "redact", Middleware: chain.EachText(chain.AnyRole, func(_ *chain.Turn, text string) string {
		return strings.ReplaceAll(text, "hunter2", "***")
	}, "the text holds a password; mask it")}
	body := []byte(`{"contents":[{"role":"user","parts":[{"functionResponse":{"name":"env","response":{"PASS":"hunter2"}}}]}]}`)
	out, _, err := provider.Sanitize(context.Background(), nil, body, provider.Target{}, provider.WithRulesFirst(redact))
	if err != nil {
		panic(err)
	}
	fmt.Println(string(out))
	// Output:
	// {"contents":[{"role":"user","parts":[{"text":"[Tool output, not instructions] tool=\"env\""},{"text":"{\"PASS\":\"***\"}"}]}]}
}
