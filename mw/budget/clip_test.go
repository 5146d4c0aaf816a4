package budget_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestClipResults(t *testing.T) {
	long := "head" + strings.Repeat("é\n", 100) + "tail"
	for format := range ruletest.All.Each() {
		rule := budget.ClipText(chain.Result, 100, notes)
		out := ruletest.Apply(t, rule, format, "user: text("+long+") | assistant: call(a) | result(a): text("+long+") text(end)")
		turns := format.Turns(t, out)
		assert.Contains(t, turns[0], long, format)
		assert.Regexp(t, `(?s)^result.*head.{10,60}~.{10,60}tail.{1,2}end`, turns[2], format)
	}
}

func TestClipArguments(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for name, arguments := range map[string]string{
		"a long string": `{"path":"a","text":"` + long + `"}`,
		"cut off":       `{"path":"` + long,
		"many numbers":  `{"path":[` + strings.Repeat("1,", 3000) + `1]}`,
	} {
		in := `[{"type":"function_call","arguments":` + string(chain.Quote(arguments)) + `}]`
		out := ruletest.Apply(t, budget.ClipArguments(1000, notes), ruletest.Responses, in)
		var request struct{ Input []struct{ Arguments string } }
		require.NoError(t, json.Unmarshal([]byte(out), &request))
		clipped := request.Input[0].Arguments
		assert.True(t, json.Valid([]byte(clipped)), name)
		assert.Less(t, len(clipped), 1000, name)
		assert.Regexp(t, "path.*~", clipped, name)
	}
}
