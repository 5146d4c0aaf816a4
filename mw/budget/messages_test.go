package budget_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestMessagesDropsTheOldestRounds(t *testing.T) {
	const limit = 16
	for format := range ruletest.All.Each() {
		var in strings.Builder
		in.WriteString("user: text(task)")
		for i := range 30 {
			fmt.Fprintf(&in, " | assistant: call(c%[1]d) | result(c%[1]d): text(out%[1]d)", i)
			out := ruletest.Apply(t, budget.Messages(limit, notes), format, in.String())
			turns := format.Turns(t, out)
			require.LessOrEqual(t, len(turns), limit, format)
			require.GreaterOrEqual(t, len(turns), min(2*i+3, limit/2), format)
			assert.Regexp(t, fmt.Sprintf("task.*out%d", i), out, format)
			assert.Equal(t, out, ruletest.Apply(t, mw.PairToolCalls(mw.Pairing{}), format, out), "a pair is broken")
		}
	}
}
