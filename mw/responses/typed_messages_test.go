package responses_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestTypedMessages(t *testing.T) {
	ruletest.Run(t, responses.TypedMessages(), ruletest.Responses, []ruletest.Case{
		{Name: "the user's", In: `[{"role":"user","content":"q"}]`},
		{Name: "the assistant's", In: `[{"role":"assistant","content":"r"}]`, Want: `[{"type":"message","role":"assistant","content":"r"}]`},
	})
}
