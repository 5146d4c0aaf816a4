package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestMalformedCalls(t *testing.T) {
	call := func(members string) string {
		return `[{"role":"assistant","content":[{"type":"toolCall","id":"a"` + members + `}]}`
	}
	const answer = `,{"role":"toolResult","toolCallId":"a"}]`
	ruletest.Run(t, mw.MalformedCalls(), ruletest.Session, []ruletest.Case{
		{Name: "arguments", In: call(`,"arguments":{}`) + "]"},
		{Name: "input", In: call(`,"input":{}`) + "]"},
		{Name: "neither", In: call("") + "]", Want: "[]"},
		{Name: "half streamed", In: call(`,"arguments":{},"partialJson":"{"`) + "]", Want: "[]"},
		{Name: "answered", In: call(`,"arguments":{},"partialJson":"{"`) + answer, Want: call(`,"arguments":{}`) + answer},
	})
}
