package chain_test

import (
	"context"
	"fmt"
	"regexp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
)

// This example writes a rule that redacts keys, and tests it with a Recorder.
func ExampleEachBlock() {
	key := regexp.MustCompile(`\bsk-[\w-]+`)
	redact := chain.Rule{
		Name: "redact-keys",
		Middleware: chain.EachBlock(chain.AnyRole, chain.Text, func(b *chain.Block) {
			if text := b.Text().String(); key.MatchString(text) {
				b.SetText(chain.Quote(key.ReplaceAllString(text, "[key]")), "the text holds a key; redact it")
			}
		}),
	}

	request, err := anthropic.Parse([]byte(`{"messages":[{"role":"user","content":"Use sk-123."}]}`))
	if err != nil {
		panic(err)
	}
	defer request.Release()
	var recorder chain.Recorder
	run := codec.Run{Chain: chain.New(redact), OnChange: func(c chain.Change) { fmt.Println(c) }}
	if err := request.Stream(context.Background(), &recorder, run); err != nil {
		panic(err)
	}
	fmt.Println(recorder.Turns[0])
	// Output:
	// message 0, block 0: redact-keys: the text holds a key; redact it
	// user: text(Use [key].)
}

func ExampleOnce() {
	noTemperature := chain.Rule{Name: "no-temperature", Middleware: chain.Once(func(tr *chain.Transcript) {
		tr.DeleteMember("temperature", "the model takes no temperature; delete it")
	})}

	request, err := anthropic.Parse([]byte(`{"model": "m", "temperature": 0.2, "messages": []}`))
	if err != nil {
		panic(err)
	}
	defer request.Release()
	out, changed, err := request.Rewrite(context.Background(), nil, codec.Run{Chain: chain.New(noTemperature)})
	fmt.Println(string(out), changed, err)
	// Output: {"model": "m", "messages": []} true <nil>
}
