package budget_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func words(tokens int) string { return strings.Repeat("abc ", tokens) }

func TestTokensCutsResultsBeforeRounds(t *testing.T) {
	round := func(id string) string {
		return " | assistant: call(" + id + ") | result(" + id + "): text(head" + words(400) + "tail)"
	}
	for format := range ruletest.All.Each() {
		in := "user: text(task)" + round("a") + round("b") + round("c") + round("d") + round("e") + round("f")
		turns := format.Turns(t, ruletest.Apply(t, budget.Tokens(2400, notes), format, in))
		require.Len(t, turns, 13, format)
		assert.Regexp(t, `(?s)head.*~.*tail`, turns[2], format)
		assert.Contains(t, turns[12], words(400), format)
	}
}

func TestTokensLeavesWhatCannotFit(t *testing.T) {
	ruletest.Run(t, budget.Tokens(100, notes), ruletest.Anthropic, []ruletest.Case{
		{Name: "the prompt alone is too long", With: `"system":"` + words(200) + `"`,
			In: "user: text(q) | assistant: text(r) | user: text(" + words(200) + ")"},
	})
}

func TestTokensCountsTheThinkingThatACutRemoves(t *testing.T) {
	in := `[{"role":"user","content":"task"}`
	for i := range 10 {
		in += fmt.Sprintf(`,{"role":"assistant","content":[{"type":"thinking","thinking":"%s","signature":"c2ln"},{"type":"text","text":"reply%d"}]},`+
			`{"role":"user","content":"more"}`, words(400), i)
	}
	out := ruletest.Apply(t, budget.Tokens(3000, budget.Cuts{Unsign: true}), ruletest.Anthropic, in+"]")
	assert.NotContains(t, out, "reply0")
	assert.Contains(t, out, "reply1")
}

// As a conversation grows, the output must always fit the limit, keep each call with its result,
// and keep the first and the latest prompt. The position of the cut must seldom change.
func TestTokensOnAGrowingConversation(t *testing.T) {
	const limit, rounds = 8000, 120
	for seed := range uint64(3) {
		random, messages := rand.New(rand.NewPCG(seed, 0)), []string{`{"role":"system","content":"RULES"},{"role":"user","content":"TASK"}`}
		var sent []string
		recut := 0
		for i := range rounds {
			size := random.IntN(150)
			if random.IntN(40) == 0 {
				size = 3 * limit
			}
			round := `{"role":"assistant","tool_calls":[{"id":"%[1]d","function":{"arguments":"{}"}}]},` +
				`{"role":"tool","tool_call_id":"%[1]d","content":"%[2]sLAST%[1]d"}`
			if random.IntN(4) == 0 {
				round = `{"role":"assistant","content":"r%[1]d"},{"role":"user","content":"%[2]sLAST%[1]d"}`
			}
			messages = append(messages, fmt.Sprintf(round, i, words(size)))
			out := ruletest.Apply(t, budget.Tokens(limit, notes), ruletest.Chat, "["+strings.Join(messages, ",")+"]")
			require.Regexp(t, fmt.Sprintf("RULES.*TASK.*LAST%d", i), out)
			tokens := 0
			count := chain.EachTurn(chain.AnyRole, func(turn *chain.Turn) { tokens += budget.Estimate(turn) })
			ruletest.Apply(t, count, ruletest.Chat, out)
			require.LessOrEqual(t, tokens/2, limit) // halved because ruletest.Apply runs the rule twice
			require.Equal(t, out, ruletest.Apply(t, mw.PairToolCalls(mw.Pairing{}), ruletest.Chat, out), "a pair is broken")
			turns := ruletest.Chat.Turns(t, out)
			if len(turns) < len(sent) || !slices.Equal(sent, turns[:len(sent)]) {
				recut++
			}
			sent = turns
		}
		assert.Positive(t, recut)
		assert.Less(t, recut, rounds/10)
	}
}
