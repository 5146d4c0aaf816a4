package budget_test

import (
	"strings"
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

var notes = budget.Cuts{Medium: "gone", Middle: "~", Turns: "cut"}

func pictures(n int) string { return "user:" + strings.Repeat(" image", n) }

func TestMedia(t *testing.T) {
	const gone = " text(gone)"
	ruletest.Run(t, budget.Media(chain.Image, 8, notes), ruletest.All, []ruletest.Case{
		{Name: "at the limit", In: pictures(8)},
		{Name: "a step goes", In: pictures(9), Want: "user:" + strings.Repeat(gone, 2) + strings.Repeat(" image", 7)},
		{Name: "the same step", In: pictures(10), Want: "user:" + strings.Repeat(gone, 2) + strings.Repeat(" image", 8)},
		{Name: "the last stay", Rule: budget.KeepImages(8, notes), In: pictures(9)},
		{Name: "a step before the last", Rule: budget.KeepImages(8, notes), In: pictures(10),
			Want: "user:" + strings.Repeat(gone, 2) + strings.Repeat(" image", 8)},
		{Name: "sound and film are no documents", On: ruletest.Converse, Rule: budget.Media(chain.File, 1, notes),
			In: `[{"role":"user","content":[{"video":{}},{"audio":{}},{"document":{}}]}]`},
		{Name: "search results are no documents", On: ruletest.Anthropic, Rule: budget.Media(chain.File, 1, notes),
			In: `[{"role":"user","content":[{"type":"search_result"},{"type":"document"}]}]`},
	})
}

func TestCutDropsOnlyThinkingThatPredatesIt(t *testing.T) {
	unsigning := notes
	unsigning.Unsign = true
	const reply, unsigned = " | assistant: thinking(t)* text(r) | ", " | assistant: text(r) | "
	ruletest.Run(t, budget.Media(chain.Image, 1, unsigning), ruletest.Anthropic, []ruletest.Case{{
		Name: "before, between and after",
		In:   "user: text(q)" + reply + "user: image" + reply + "user: image" + reply + "user: text(q)",
		Want: "user: text(q)" + reply + "user: text(gone)" + unsigned + "user: image" + reply + "user: text(q)",
	}})
}

func TestBytes(t *testing.T) {
	picture := `{"type":"image","source":{"data":"` + strings.Repeat("A", 1000) + `"}}`
	const note = `{"type":"text","text":"gone"}`
	request := func(blocks ...string) string {
		return `{"messages":[{"role":"user","content":[` + strings.Join(blocks, ",") + `]}]}`
	}
	two, long := request(picture, picture), `{"type":"text","text":"`+strings.Repeat("a", 3000)+`"}`
	ruletest.Run(t, budget.Bytes(len(two), notes), ruletest.Anthropic, []ruletest.Case{
		{Name: "exactly at the limit", In: two},
		{Name: "one byte over", In: two + " ", Want: request(note, picture)},
		{Name: "the newest goes if that helps", Rule: budget.Bytes(500, notes), In: two, Want: request(note, note)},
		{Name: "the newest stays if nothing helps", In: request(picture, long, picture), Want: request(note, long, picture)},
	})
}
