package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestSpeakerNames(t *testing.T) {
	ruletest.Run(t, mw.SpeakerNames(), ruletest.Chat, []ruletest.Case{
		{Name: "no name", In: "user: text(q)"},
		{Name: "a speaker", In: `[{"role":"user","name":"Picker","content":"q"}]`, Want: `[{"role":"user","content":"Picker: q"}]`},
		{Name: "no text", In: `[{"role":"user","name":"Picker","content":[{"type":"image_url","image_url":{"url":"https://a.test/i"}}]}]`,
			Want: "user: text(Picker:) image"},
		{Name: "a tool's name", On: ruletest.Responses, In: "assistant: call(a)"},
	})
}
