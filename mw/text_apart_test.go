package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestTextApart(t *testing.T) {
	ruletest.Run(t, mw.TextApart(), ruletest.Chat, []ruletest.Case{
		{Name: "text beside calls", In: "assistant: text(a) call(c) | result(c): text(r)",
			Want: "assistant: text(a) | assistant: call(c) | result(c): text(r)"},
		{Name: "text alone", In: "assistant: text(a)"},
	})
}
