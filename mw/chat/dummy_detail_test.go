package chat_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/chat"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDummyDetail(t *testing.T) {
	const step = `[{"role":"assistant","tool_calls":[{"id":"a"}]`
	ruletest.Run(t, mw.CurrentSignatures(chat.DummyDetail("dummy")), ruletest.Chat, []ruletest.Case{
		{Name: "no details", In: step + "}]",
			Want: step + `,"reasoning_details":[{"type":"reasoning.encrypted","data":"dummy","id":"a","format":"google-gemini-v1","index":0}]}]`},
		{Name: "details", In: step + `,"reasoning_details":[{"data":"c2ln"}]}]`},
	})
}
