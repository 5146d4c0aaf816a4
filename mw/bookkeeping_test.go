package mw_test

import (
	"fmt"
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestBookkeeping(t *testing.T) {
	by := func(provider, model string) string {
		return fmt.Sprintf(`[{"role":"assistant","provider":%q,"model":%q,"content":"r"}]`, provider, model)
	}
	ruletest.Run(t, mw.Bookkeeping(), ruletest.Session, []ruletest.Case{
		{Name: "mirror", In: by("openclaw", "delivery-mirror"), Want: "[]"},
		{Name: "injected", In: by("openclaw", "gateway-injected"), Want: "[]"},
		{Name: "other model", In: by("openclaw", "m")},
		{Name: "other provider", In: by("p", "delivery-mirror")},
	})
}
