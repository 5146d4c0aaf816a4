package codec_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/mw"
)

// A counter is a stage that refuses more than 100 turns. It leaves End to the stage that it embeds.
type counter struct {
	chain.Stage
	turns int
}

func (c *counter) ServeTurn(t *chain.Turn) error {
	c.turns++
	if c.turns > 100 {
		return errors.New("the conversation is too long")
	}
	return c.Stage.ServeTurn(t)
}

// A chain of one's own needs no preset: pick rules from mw, add your own, and run them over a codec.
func ExampleCopy() {
	rules := chain.New(
		chain.Rule{Name: "pair", Middleware: mw.PairToolCalls(mw.Pairing{Texts: mw.Placeholders{MissingResult: "lost"}})},
		chain.Rule{Name: "limit", Middleware: func(next chain.Stage) chain.Stage { return &counter{Stage: next} }},
	)
	history := strings.NewReader(`[{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}}]}]`)
	report, err := codec.Copy(context.Background(), os.Stdout, history, chat.Parse, rules)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\n%v\n", report.Changes[0])
	// Output:
	// [{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}}]},{"role":"tool","tool_call_id":"a","content":"lost"}]
	// message 0, block 0: pair: the call has no result; add an error result
}
