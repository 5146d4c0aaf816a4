package mw_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

var (
	strictIDs  = mw.IDStyle{}
	nineIDs    = mw.IDStyle{MinLength: 9, MaxLength: 9}
	patternIDs = mw.IDStyle{Punctuation: "_-", MaxLength: 64}
	storedIDs  = mw.IDStyle{Punctuation: "_-", MaxLength: 64, Prefix: "call_", ItemPrefix: "fc_"}
)

func rounds(ids ...string) string {
	turns := make([]string, len(ids))
	for i, id := range ids {
		turns[i] = fmt.Sprintf("assistant: call(%s) | result(%[1]s): text(%d)", id, i)
	}
	return strings.Join(turns, " | ")
}

// renamed returns the ids after the rule has run, and checks that each result has the id of its call.
func renamed(t *testing.T, style mw.IDStyle, f ruletest.Format, ids ...string) (got []string) {
	t.Helper()
	for round := range slices.Chunk(f.Turns(t, ruletest.Apply(t, mw.CallIDs(style), f, rounds(ids...))), 2) {
		id := strings.TrimSuffix(strings.TrimPrefix(round[0], "assistant: call("), ")")
		assert.Contains(t, round[1], "result("+id+"):")
		got = append(got, id)
	}
	require.Len(t, got, len(ids))
	return got
}

func TestCallIDsThatFitStay(t *testing.T) {
	ruletest.Run(t, nil, ruletest.All, []ruletest.Case{
		{Name: "strict", Rule: mw.CallIDs(strictIDs), In: rounds("a", "B2")},
		{Name: "strict9", Rule: mw.CallIDs(nineIDs), In: rounds("abcDEF123")},
		{Name: "pattern", Rule: mw.CallIDs(patternIDs), In: rounds("toolu_01-A", strings.Repeat("x", 64))},
		{Name: "any character", Rule: mw.CallIDs(mw.IDStyle{AnyCharacter: true, MaxLength: 64}), In: rounds("a.b:c é")},
		{Name: "stored pair", On: ruletest.Session, Rule: mw.CallIDs(storedIDs), In: rounds("call_1|fc_1", "call_2")},
		{Name: "numbered", Rule: mw.CallIDs(mw.IDStyle{Numbered: true}), In: rounds("functions.read:0", "functions.read:1")},
		{Name: "reused across turns", Rule: mw.CallIDs(mw.IDStyle{PerTurn: true}), In: rounds("a", "a")},
		{Name: "optional", On: ruletest.Gemini, Rule: mw.CallIDs(mw.IDStyle{Optional: true}), In: rounds("", "")},
	})
}

func TestCallIDsAreRewritten(t *testing.T) {
	long := strings.Repeat("x", 70)
	ids := []string{"a.b", "a:b", "ab", "ab", "ab", "日本", "", long + "1", long + "2", "functions.f:0"}
	for name, c := range map[string]struct {
		style   mw.IDStyle
		pattern string
	}{
		"strict":  {strictIDs, `^[a-zA-Z0-9]+$`},
		"strict9": {nineIDs, `^[a-zA-Z0-9]{9}$`},
		"pattern": {patternIDs, `^[\w-]{1,64}$`},
		"cap":     {mw.IDStyle{AnyCharacter: true, MaxLength: 40}, `^.{1,40}$`},
		"prefix":  {storedIDs, `^call_[\w-]{1,59}$`},
	} {
		for f := range ruletest.All.Each() {
			t.Run(name+"/"+f.String(), func(t *testing.T) {
				got := renamed(t, c.style, f, ids...)
				for i, id := range got {
					assert.Regexp(t, c.pattern, id)
					assert.NotContains(t, got[:i], id)
				}
				assert.Equal(t, got[:4], renamed(t, c.style, f, ids[:4]...), "later turns must not matter")
			})
		}
	}
}

// Prompt caches depend on the derived ids staying the same from release to release.
func TestCallIDsArePinned(t *testing.T) {
	assert.Equal(t, []string{"a_besWRX9e6d", "a_bFJ4B57azu"}, renamed(t, patternIDs, ruletest.Session, "a.b", "a.b"))
}

func TestCallIDsDoNotCollideWithDerivedOnes(t *testing.T) {
	derived := renamed(t, nineIDs, ruletest.Session, "a.b")[0]
	for _, ids := range [][]string{{"a.b", derived}, {derived, "a.b"}} {
		got := renamed(t, nineIDs, ruletest.Session, ids...)
		assert.Equal(t, derived, got[0])
		assert.NotEqual(t, derived, got[1])
	}
}

func TestCallIDsNormalizeOnlyTheBadHalfOfAPair(t *testing.T) {
	got := renamed(t, storedIDs, ruletest.Session, "call_1|item+1", "toolu.2|fc_2", "call_3|fc_"+strings.Repeat("x", 70), "call_4|")
	assert.Regexp(t, `^call_1\|fc_\w+$`, got[0])
	assert.Regexp(t, `^call_\w+\|fc_2$`, got[1])
	assert.Regexp(t, `^call_3\|fc_\w{1,61}$`, got[2])
	assert.Equal(t, "call_4", got[3])
}

func TestCallIDsNumberRepeats(t *testing.T) {
	ruletest.Run(t, mw.CallIDs(mw.IDStyle{Numbered: true}), ruletest.Chat|ruletest.Session, []ruletest.Case{
		{Name: "next free", In: rounds("functions.f:0", "functions.f:1", "functions.f:0", "functions.f:2"),
			Want: rounds("functions.f:0", "functions.f:1", "functions.f:2", "functions.f:3")},
		{Name: "within a turn", In: "assistant: call(functions.f:0) call(functions.f:0) | result(functions.f:0): text(1) | result(functions.f:0): text(2)",
			Want: "assistant: call(functions.f:0) call(functions.f:1) | result(functions.f:0): text(1) | result(functions.f:1): text(2)"},
	})
}

func TestCallIDsSpareResultsOfCallsOnTheServer(t *testing.T) {
	ruletest.Run(t, mw.CallIDs(strictIDs), ruletest.Responses, []ruletest.Case{
		{Name: "previous response", With: `"previous_response_id":"r"`, In: "result(a.b): text(1)"},
	})
}
