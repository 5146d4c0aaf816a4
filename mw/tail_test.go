package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestTail(t *testing.T) {
	mark := func(text string) func(*chain.Turn) {
		return func(turn *chain.Turn) { turn.First().SetText(chain.Quote(text), "unmarked; mark it") }
	}
	rule := mw.Tail{Holds: func(turn *chain.Turn) bool { return turn.Role() == chain.User }, Inner: mark("inner"), Last: mark("last")}
	ruletest.Run(t, rule.Wrap, ruletest.All, []ruletest.Case{
		{Name: "tail", In: "user: text(a) | assistant: text(b) | user: text(c) | user: text(d)",
			Want: "user: text(inner) | assistant: text(inner) | user: text(last) | user: text(last)"},
		{Name: "no tail", In: "user: text(a) | assistant: text(b)", Want: "user: text(inner) | assistant: text(inner)"},
	})
}
