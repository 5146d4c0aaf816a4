package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDisplay(t *testing.T) {
	user := func(text string) string { return `[{"role":"user","content":` + string(chain.Quote(text)) + `}]` }
	const (
		notice = "This context is runtime-generated, not user-authored. Keep internal details private."
		event  = "[Internal task completion event]\n<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>\nx\n\ny\n<<<END_UNTRUSTED_CHILD_RESULT>>>\n\nAction:\nTell."
		legacy = "OpenClaw runtime context (internal):\n" + notice + "\n\n"
		fence  = "\n```json\n{\"id\":1}\n```\n\n"
	)
	ruletest.Run(t, mw.Display(), ruletest.Session, []ruletest.Case{
		{Name: "delimited", In: user("a \n" + delimited("x") + "\n\n b"), Want: user("a\n\nb")},
		{Name: "nested", In: user(delimited(delimited("x")+"\ny") + "\nb"), Want: user("b")},
		{Name: "not closed", In: user("a\n" + contextBegin + "\nx"), Want: user("a")},
		{Name: "CRLF", In: user("a\r\n" + contextBegin + "\r\nx\r\n" + contextEnd + "\r\nb"), Want: user("a\n\nb")},
		{Name: "a delimiter within a line", In: user(" see " + contextBegin + " here\n")},
		{Name: "legacy events", In: user("a\n\n" + legacy + event + "\n\n---\n\n" + event + "\n\nb"), Want: user("a\n\nb")},
		{Name: "legacy event without its parts", In: user(legacy + "[Internal task completion event]\nx\n\nb"), Want: user("b")},
		{Name: "preface", In: user("a\n\n\n\nOpenClaw runtime event.\n" + notice + "\n\nb"), Want: user("a\n\nb")},
		{Name: "the notice alone", In: user(notice)},
		{Name: "metadata", In: user("Sender (untrusted metadata):" + fence + "Thread starter (untrusted, for context):" + fence + "b"), Want: user("b")},
		{Name: "a heading with no fence", In: user("Sender (untrusted metadata):\nb")},
		{Name: "the user's own fence", In: user("Look:" + fence)},
		{Name: "nothing else in the turn", In: "user: text(" + delimited("x") + ") | assistant: text(b)", Want: "assistant: text(b)"},
		{Name: "a result stays", In: "result(a): text(" + delimited("x") + ")", Want: "result(a):"},
		{
			Name: "hidden messages", Want: `[{"role":"custom","display":true,"content":"c"}]`,
			In: `[{"role":"custom","display":false,"content":"a"},{"role":"custom","customType":"openclaw.runtime-context","content":"b"},` +
				`{"role":"custom","display":true,"content":"c"}]`,
		},
	})
}
