package provider_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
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
	fmt.Println(strings.NewReplacer("},{", "},\n{", ". ", ".\n").Replace(string(out))) // in short lines
	// Output:
	// message 0, block 0: pair-tool-calls: the call has no result; add an error result
	// {"model":"gpt-5.2","input":[{"type":"function_call","call_id":"c1","name":"ls","arguments":"{}"},
	// {"type":"function_call_output","call_id":"c1","output":"aborted: No result was recorded for this call.
	// Its outcome is unknown: the tool may or may not have run."}]}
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

// After a switch of model the history holds a signature that the new model refuses, on every turn.
func ExampleNewTransport_modelSwitch() {
	fake := providertest.NewServer()
	defer fake.Close()
	fake.MarkStale("b2xkIG1vZGVs")
	const body = `{"model":"claude-opus-5","max_tokens":1024,"messages":[{"role":"user","content":"Is the gate shut?"},` +
		`{"role":"assistant","content":[{"type":"thinking","thinking":"Look.","signature":"b2xkIG1vZGVs"},` +
		`{"type":"text","text":"Yes."}]},{"role":"user","content":"And the shed?"}]}`

	for _, client := range []*http.Client{{}, {Transport: provider.NewTransport(nil)}} {
		resp, err := client.Post(fake.URL+"/v1/messages", "application/json", strings.NewReader(body))
		if err != nil {
			panic(err)
		}
		resp.Body.Close()
		fmt.Println(resp.Status)
	}
	// Output:
	// 400 Bad Request
	// 200 OK
}
