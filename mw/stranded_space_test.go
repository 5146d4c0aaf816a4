package mw_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/mw"
)

func TestStrandedSpace(t *testing.T) {
	const (
		call     = `{"role":"assistant","content":[{"type":"tool_use","id":"a"}]},`
		between  = `{"role":"user","content":"wait"},`
		together = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},{"type":"text","text":" "}]}`
	)
	for history, want := range map[string][]string{
		call + together:           {"assistant: call(a)", "result(a):", "user: text( )"},
		call + between + together: {"assistant: call(a)", "result(a):", "user: text(wait)"},
	} {
		request, err := anthropic.Parse([]byte(`{"messages":[` + history + `]}`))
		require.NoError(t, err)
		var got chain.Recorder
		rules := chain.New(chain.Rule{Middleware: mw.PairToolCalls(mw.Pairing{})}, chain.Rule{Middleware: mw.StrandedSpace()})
		require.NoError(t, request.Stream(t.Context(), &got, codec.Run{Chain: rules}))
		request.Release()
		assert.Equal(t, want, got.Turns)
	}
}
