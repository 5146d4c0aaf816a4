package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestBlankSystem(t *testing.T) {
	ruletest.Run(t, mw.BlankSystem(), ruletest.Anthropic, []ruletest.Case{
		{
			Name: "blank blocks", In: `{"system":[{"type":"text","text":""},{"type":"text","text":"s"},{"type":"text","text":" "}],"messages":[]}`,
			Want: `{"system":[{"type":"text","text":"s"}],"messages":[]}`,
		},
		{Name: "nothing else", In: `{"system":[{"type":"text","text":"\n"}],"messages":[]}`, Want: `{"messages":[]}`},
		{Name: "string", In: `{"system":"","messages":[]}`},
	})
}
