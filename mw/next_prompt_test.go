package mw_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

var goOn = mw.Placeholders{Continue: "Go on."}

func TestNextPromptWithoutAPrompt(t *testing.T) {
	ruletest.Run(t, mw.NextPrompt("", goOn), ruletest.All, []ruletest.Case{
		{Name: "after a reply", In: "user: text(a) | assistant: text(b)", Want: "user: text(a) | assistant: text(b) | user: text(Go on.)"},
		{Name: "no history", In: "[]", Want: "user: text(Go on.)"},
		{Name: "after the user", In: "user: text(a)"},
		{Name: "after a result", In: "user: text(a) | assistant: call(a) | result(a): text(r)"},
	})
}

// The prompt is added again on every run, so this test cannot use ruletest, which expects a second run to change nothing.
func TestNextPromptAlwaysAddsThePrompt(t *testing.T) {
	for _, role := range []string{"user", "assistant"} {
		request, err := chat.Parse([]byte(`{"messages":[{"role":"` + role + `","content":"a"}]}`))
		require.NoError(t, err)
		var got chain.Recorder
		require.NoError(t, request.Stream(t.Context(), &got, codec.Run{Chain: chain.New(chain.Rule{Middleware: mw.NextPrompt("Why?", goOn)})}))
		assert.Equal(t, chain.Recorder{Turns: []string{role + ": text(a)", "user: text(Why?)"}, Ended: true}, got)
		request.Release()
	}
}
