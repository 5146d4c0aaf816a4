package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestGatherSystem(t *testing.T) {
	ruletest.Run(t, mw.GatherSystem(), ruletest.Chat, []ruletest.Case{
		{Name: "late", In: `[{"role":"system","content":"a"},{"role":"user","content":"q"},{"role":"system","content":"b"},{"role":"user","content":"p"}]`,
			Want: `[{"role":"system","content":"a"},{"role":"system","content":"b"},{"role":"user","content":"q"},{"role":"user","content":"p"}]`},
		{Name: "at the start", In: `[{"role":"system","content":"a"},{"role":"user","content":"q"}]`},
	})
}
