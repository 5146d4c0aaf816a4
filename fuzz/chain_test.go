package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

func modeOf(minimal bool) []provider.Option {
	if minimal {
		return []provider.Option{provider.Minimal()}
	}
	return nil
}

// FuzzRequest runs the whole chain on the request formats.
func FuzzRequest(f *testing.F) {
	eachCase(f, func(body []byte, sample route) {
		for i, r := range routes {
			if r.target().API == sample.target().API && len(body) < 4000 {
				f.Add(body, uint8(i), false)
			}
		}
	})
	for i := range routes {
		f.Add([]byte(`{"messages":[{"role":"tool","tool_call_id":"a","content":"in the form of Chat Completions"}]}`), uint8(i), true)
	}
	f.Fuzz(func(t *testing.T, body []byte, target uint8, minimal bool) {
		stored := bytes.Clone(body)
		requireLinear(t, body, fixedCost, func() { _, _, _ = provider.Sanitize(t.Context(), nil, body, targetAt(target), fewPixels) })
		out, report, err := provider.Sanitize(t.Context(), nil, body, targetAt(target), modeOf(minimal)...)
		require.Equal(t, stored, body, "the input was written to")
		if err != nil {
			if _, foreign := errors.AsType[*provider.FormError](err); !foreign {
				require.ErrorAs(t, err, new(*codec.SyntaxError))
			}
			return
		}
		if !report.Changed() {
			require.Equal(t, body, out)
		}
		if json.Valid(body) {
			require.True(t, json.Valid(out), "%s", out)
		}
		again, _, err := provider.Sanitize(t.Context(), nil, body, targetAt(target), modeOf(minimal)...)
		require.NoError(t, err)
		require.Equal(t, string(out), string(again), "not deterministic")
	})
}
