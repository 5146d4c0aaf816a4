package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestLiftSystem(t *testing.T) {
	ruletest.Run(t, mw.LiftSystem(), ruletest.Responses, []ruletest.Case{
		{Name: "two prompts", In: `{"instructions":"a","input":[{"role":"developer","content":"b"},{"role":"user","content":"q"}]}`,
			Want: `{"instructions":"a\n\nb","input":[{"role":"user","content":"q"}]}`},
		{Name: "one prompt", In: `[{"role":"system","content":"b"}]`},
		{Name: "later", With: `"instructions":"a"`, In: `[{"role":"user","content":"q"},{"role":"system","content":"b"}]`},
	})
}
