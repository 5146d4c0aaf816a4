package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestGatherResults(t *testing.T) {
	const a, b, q = `{"toolResult":{"toolUseId":"a"}}`, `{"toolResult":{"toolUseId":"b"}}`, `{"text":"q"}`
	const open, next = `[{"role":"user","content":[`, `]},{"role":"user","content":[`
	const apart = open + a + next + b + next + q + "]}]"
	ruletest.Run(t, mw.GatherResults(chain.Result), ruletest.Converse, []ruletest.Case{
		{Name: "results", In: apart, Want: open + a + "," + b + next + q + "]}]"},
		{Name: "and text", Rule: mw.GatherResults(chain.Result | chain.User), In: apart, Want: open + a + "," + b + "," + q + "]}]"},
		{Name: "together", In: open + a + "," + b + "]}]"},
	})
}
