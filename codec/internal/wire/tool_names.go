package wire

import (
	"bytes"
	"context"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// ToolName returns the name of the tool in the call that a result answers. Rules may have changed
// ids by now, so the first call decodes the original input again and notes the name for the offset
// of each call and result. A stand-in result is found too, because it has the offset of its call.
func (r *Request) ToolName(result *chain.Turn) chain.Value {
	if r.toolNames == nil {
		r.toolNames = make(map[int64]chain.Value)
		if fresh, err := r.format.Parse(r.Input()); err == nil {
			defer fresh.Release()
			visit := chain.EachTurn(chain.Assistant|chain.Result, noteNames(r.toolNames))
			run := codec.Run{Chain: chain.New(chain.Rule{Middleware: visit})}
			_, _, _ = fresh.Rewrite(context.Background(), nil, run) // cannot fail: the same body has been decoded already
		}
	}
	return r.toolNames[result.Place().Offset]
}

// noteNames returns a visitor that records in byOffset the tool of each call and result.
func noteNames(byOffset map[int64]chain.Value) func(*chain.Turn) {
	byID := make(map[string]chain.Value)
	return func(t *chain.Turn) {
		if t.Role() == chain.Result {
			byOffset[t.Place().Offset] = byID[t.ID().String()]
		}
		for b := range t.BlocksOf(chain.Call) {
			name := chain.Value(bytes.Clone(b.Name()))
			byID[b.ID().String()], byOffset[b.Place().Offset] = name, name
		}
	}
}
