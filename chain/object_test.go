package chain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
)

func TestRawMembers(t *testing.T) {
	const reason = "wrong; mend it"
	one := chain.Value("1")
	for name, c := range map[string]struct {
		edit func(*chain.Turn)
		want string // empty for no change
	}{
		"same value":            {func(turn *chain.Turn) { turn.SetMember("a_b", chain.Value("0"), reason) }, ""},
		"absent member":         {func(turn *chain.Turn) { turn.DeleteMember("x.y", reason) }, ""},
		"deleted":               {func(turn *chain.Turn) { turn.DeleteMember("a_b", reason) }, `"content":"q"`},
		"spelling in use":       {func(turn *chain.Turn) { turn.SetMember("aB|a_b", one, reason) }, `"a_b":1,"content":"q"`},
		"nested":                {func(turn *chain.Turn) { turn.SetMember("x.y", one, reason) }, `"a_b":0,"content":"q","x":{"y":1}`},
		"on plain text":         {func(turn *chain.Turn) { turn.First().SetMember("x", one, reason) }, `"a_b":0,"content":[{"type":"text","text":"q","x":1}]`},
		"field that text lacks": {func(turn *chain.Turn) { turn.First().SetID(one, reason) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			body := func(members string) string { return `{"messages":[{"role":"user",` + members + `}]}` }
			request, err := anthropic.Parse([]byte(body(`"a_b":0,"content":"q"`)))
			require.NoError(t, err)
			defer request.Release()
			out, changed, err := request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(chain.Rule{Middleware: chain.EachTurn(chain.User, c.edit)})})
			require.NoError(t, err)
			require.Equal(t, c.want != "", changed)
			if changed {
				assert.Equal(t, body(c.want), string(out))
			}
		})
	}
}
