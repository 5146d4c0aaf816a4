package responses_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestDropItemIDs(t *testing.T) {
	ruletest.Run(t, responses.DropItemIDs(), ruletest.Responses, []ruletest.Case{
		{Name: "encrypted reasoning", In: `[{"type":"reasoning","id":"rs_1","encrypted_content":"e"},{"type":"function_call","id":"fc_1","call_id":"c"}]`,
			Want: `[{"type":"reasoning","encrypted_content":"e"},{"type":"function_call","call_id":"c"}]`},
		{Name: "stored reasoning", In: `[{"type":"reasoning","id":"rs_1"},{"type":"function_call","id":"fc_1","call_id":"c"}]`},
	})
}
