package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestBlankText(t *testing.T) {
	alone := mw.BlankText(mw.Blanks{Degree: mw.EmptyOrAlone}, mw.Placeholders{OmittedContent: "omitted"})
	empty := mw.BlankText(mw.Blanks{Degree: mw.OnlyEmpty}, mw.Placeholders{OmittedContent: "omitted"})
	ruletest.Run(t, mw.BlankText(mw.Blanks{Degree: mw.AnyBlank}, mw.Placeholders{OmittedContent: "omitted"}), ruletest.All, []ruletest.Case{
		{Name: "padded text", In: "user: text( q )"},
		{Name: "among text", In: "user: text() text(q) text(\n\t\u00a0)", Want: "user: text(q)"},
		{Name: "beside a call", In: "assistant: text( ) call(a)", Want: "assistant: call(a)"},
		{Name: "emptied user", In: "user: text( )", Want: "user: text(omitted)"},
		{Name: "emptied assistant", In: "user: text(q) | assistant: text( )", Want: "user: text(q)"},
		{Name: "emptied result", On: ruletest.All &^ ruletest.Gemini, In: "result(a): text( )", Want: "result(a): text(omitted)"},
		{Name: "signed", On: ruletest.Session | ruletest.Gemini, In: "assistant: text()*"},
		{Name: "other roles", On: ruletest.Session, In: "custom: text( )"},
		{Name: "after results in their message", On: ruletest.Anthropic | ruletest.Converse, In: "result(a): text(1) | user: text( )",
			Want: "result(a): text(1)"},
		{Name: "space beside text is accepted", Rule: alone, In: "user: text( ) text(q)"},
		{Name: "space alone is refused", Rule: alone, In: "user: text( )", Want: "user: text(omitted)"},
		{Name: "only empty text is refused", Rule: empty, In: "user: text() text( )", Want: "user: text( )"},
	})
}
