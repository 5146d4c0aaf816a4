package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestBlankSystem(t *testing.T) {
	ruletest.Run(t, mw.BlankSystem("system"), ruletest.Anthropic|ruletest.Converse, []ruletest.Case{
		{Name: "empty blocks", In: `{"system":[{"text":""},{"text":"s"},{"text":""}],"messages":[]}`, Want: `{"system":[{"text":"s"}],"messages":[]}`},
		{Name: "other blocks", In: `{"system":[{"cachePoint":{}},{"text":" "}],"messages":[]}`},
		{Name: "string", In: `{"system":"","messages":[]}`},
	})
}
