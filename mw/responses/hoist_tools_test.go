package responses_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/responses"
)

func TestHoistTools(t *testing.T) {
	ruletest.Run(t, responses.HoistTools(), ruletest.Responses, []ruletest.Case{
		{Name: "none", In: "user: text(q)"},
		{Name: "added", In: `{"tools":[{"name":"a"}],"input":[{"type":"additional_tools","role":"developer","tools":[{"name":"a"},{"name":"b"}]}]}`,
			Want: `{"tools":[{"name":"a"},{"name":"b"}],"input":[]}`},
		{Name: "found", In: `[{"type":"tool_search_output","call_id":"c","tools":[{"name":"b"}]}]`,
			Want: `{"tools":[{"name":"b"}],"input":[{"type":"tool_search_output","call_id":"c","tools":[]},{"role":"user","content":"b"}]}`},
	})
}
