package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestResultImages(t *testing.T) {
	ruletest.Run(t, mw.ResultImages(nil, mw.Placeholders{ToolImages: "images", MovedImage: "moved"}), ruletest.Chat, []ruletest.Case{
		{Name: "from the user", In: "user: image"},
		{Name: "after the last result", In: "result(a): image | result(b): text(2) image | assistant: text(r)",
			Want: "result(a): text(moved) | result(b): text(2) | user: text(images) image image | assistant: text(r)"},
		{Name: "from the assistant", In: "assistant: image call(a) | result(a): text(1)",
			Want: "assistant: call(a) | result(a): text(1) | user: text(images) image"},
	})
}
