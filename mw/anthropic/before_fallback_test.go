package anthropic_test

import (
	"strings"
	"testing"

	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestBeforeFallback(t *testing.T) {
	const (
		fallback, text     = `{"type":"fallback"}`, `{"type":"text","text":"t"}`
		thought, connector = `{"type":"thinking","thinking":"t","signature":"s"}`, `{"type":"connector_text","text":"t"}`
		declined, answered = `{"type":"tool_use","id":"a","name":"f","input":{}}`, `{"type":"tool_use","id":"b","name":"f","input":{}}`
	)
	reply := func(blocks ...string) string {
		return `[{"role":"assistant","content":[` + strings.Join(blocks, ",") + `]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"b"}]}]`
	}
	ruletest.Run(t, anthropic.BeforeFallback(false), ruletest.Anthropic, []ruletest.Case{
		{Name: "no fallback", In: reply(thought, connector, answered)},
		{Name: "after it", In: reply(text, fallback, thought, answered)},
		{Name: "before the last", In: reply(thought, text, fallback, thought, connector, declined, fallback, thought, answered),
			Want: reply(text, fallback, fallback, thought, answered)},
		{Name: "only unanswered", Rule: anthropic.BeforeFallback(true), In: reply(thought, declined, answered, fallback),
			Want: reply(thought, answered, fallback)},
	})
}
