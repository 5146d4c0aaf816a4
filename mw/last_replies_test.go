package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestMergeLastReplies(t *testing.T) {
	ruletest.Run(t, mw.MergeLastReplies(), ruletest.Chat|ruletest.Anthropic, []ruletest.Case{
		{Name: "not last", In: "assistant: text(r) | assistant: text(s) | user: text(q)"},
		{Name: "last", In: "user: text(q) | assistant: text(r) | assistant: text(s)", Want: "user: text(q) | assistant: text(r) text(s)"},
	})
}
