package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestCutOffReasoning(t *testing.T) {
	ruletest.Run(t, mw.CutOffReasoning(), ruletest.Session, []ruletest.Case{
		{Name: "thinking", In: "assistant(length): thinking(x)* text( )", Want: "[]"},
		{Name: "redacted", In: "assistant(length): redacted_thinking", Want: "[]"},
		{Name: "finished", In: "assistant(stop): thinking(x)"},
		{Name: "empty", In: "assistant(length):"},
		{Name: "text", In: "assistant(length): thinking(x) text(r)"},
		{Name: "call", In: "assistant(length): thinking(x) call(a)"},
		{Name: "unknown block", In: "assistant(length): thinking(x) novel"},
	})
}
