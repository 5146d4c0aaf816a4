package whole_test

import (
	"slices"
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

func TestFrom(t *testing.T) {
	isReply := func(turn *chain.Turn) bool { return turn.Role() == chain.Assistant }
	keepFirst := func(turns []*chain.Turn) []*chain.Turn {
		for _, turn := range turns[1:] {
			turn.Drop("it is not the first; drop it")
		}
		return slices.Delete(turns, 1, len(turns))
	}
	const in = "user: text(a) | assistant: text(b) | user: text(c)"
	ruletest.Run(t, whole.From(isReply, keepFirst), ruletest.Requests, []ruletest.Case{
		{Name: "from a turn on", In: in, Want: "user: text(a) | assistant: text(b)"},
		{Name: "no such turn", In: "user: text(a) | user: text(b)"},
		{Name: "all turns", Rule: whole.Request(keepFirst), In: in, Want: "user: text(a)"},
	})
}
