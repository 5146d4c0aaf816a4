package provider_test

import (
	"context"
	"fmt"
	"net/http"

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
	fmt.Println(string(out))
	// Output:
	// message 0, block 0: pair-tool-calls: the call has no result; add an error result
	// {"model":"gpt-5.2","input":[{"type":"function_call","call_id":"c1","name":"ls","arguments":"{}"},{"type":"function_call_output","call_id":"c1","output":"aborted"}]}
}

// A rule of one's own works on all six formats.
func ExampleWithRules() {
	const limit = 20
	shorten := chain.Rule{Name: "shorten-results", Middleware: chain.EachBlock(chain.Result, chain.Text, func(b *chain.Block) {
		if text := []rune(b.Text().String()); len(text) > limit {
			b.SetText(chain.Quote(string(text[:limit-1])+"…"), "the result is long; cut it")
		}
	})}
	body := []byte(`{"previous_response_id":"r1","input":[{"type":"function_call_output","call_id":"c1","output":"one two three four five six"}]}`)
	out, _, err := provider.Sanitize(context.Background(), nil, body, provider.Target{}, provider.WithRules(shorten))
	if err != nil {
		panic(err)
	}
	fmt.Println(string(out))
	// Output:
	// {"previous_response_id":"r1","input":[{"type":"function_call_output","call_id":"c1","output":"one two three four …"}]}
}
