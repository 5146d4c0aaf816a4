package provider_test

import (
	"context"
	"fmt"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// A service crashed while it charged a card. When it starts again it heals the stored
// conversation, and learns which call to look into.
func ExampleForStorage() {
	stored := []byte(`{"messages":[
{"role":"user","content":"Pay the invoice."},
{"role":"assistant","tool_calls":[{"id":"call_7","type":"function","function":{"name":"charge_card","arguments":"{}"}}]},
{"role":"user","content":"Hello?"},
{"role":"user","content":"Did it work?"}]}`)

	healed, report, err := provider.Sanitize(context.Background(), nil, stored, provider.Target{API: provider.ChatCompletions}, provider.ForStorage())
	if err != nil {
		panic(err)
	}
	for _, change := range report.Changes {
		if change.Rule == "pair-tool-calls" && change.Action == chain.Inserted {
			fmt.Printf("the outcome of %s (%s) is unknown\n", change.Tool, change.CallID)
		}
	}
	fmt.Println(string(healed)) // save this
	// Output:
	// the outcome of charge_card (call_7) is unknown
	// {"messages":[
	// {"role":"user","content":"Pay the invoice."},
	// {"role":"assistant","tool_calls":[{"id":"call_7","type":"function","function":{"name":"charge_card","arguments":"{}"}}]},{"role":"tool","tool_call_id":"call_7","content":"No result was recorded for this call. Its outcome is unknown: the tool may or may not have run."},
	// {"role":"user","content":"Hello?"},
	// {"role":"user","content":"Did it work?"}]}
}
