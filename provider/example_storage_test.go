package provider_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// A service crashed during a tool call that charges a card. When it starts again it repairs the stored
// conversation, and learns from the report which call has an unknown outcome.
func ExampleForStorage() {
	stored := []byte(`{"messages":[
{"role":"user","content":"Pay the invoice."},
{"role":"assistant","tool_calls":[{"id":"call_7","type":"function","function":{"name":"charge_card","arguments":"{}"}}]},
{"role":"user","content":"Hello?"},
{"role":"user","content":"Did it work?"}]}`)

	target := provider.Target{API: provider.ChatCompletions}
	healed, report, err := provider.Sanitize(context.Background(), nil, stored, target, provider.ForStorage())
	if err != nil {
		panic(err)
	}
	for _, change := range report.Changes {
		if change.Rule == "pair-tool-calls" && change.Action == chain.Inserted {
			fmt.Printf("the outcome of %s (%s) is unknown\n", change.Tool, change.CallID)
		}
	}
	// Save healed in place of stored. It is printed here with one message on each line.
	fmt.Println(strings.ReplaceAll(string(healed), `},{"role"`, "},\n"+`{"role"`))
	// Output:
	// the outcome of charge_card (call_7) is unknown
	// {"messages":[
	// {"role":"user","content":"Pay the invoice."},
	// {"role":"assistant","tool_calls":[{"id":"call_7","type":"function","function":{"name":"charge_card","arguments":"{}"}}]},
	// {"role":"tool","tool_call_id":"call_7","content":"No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."},
	// {"role":"user","content":"Hello?"},
	// {"role":"user","content":"Did it work?"}]}
}
