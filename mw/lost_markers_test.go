package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestLostMarkers(t *testing.T) {
	const (
		marker = `"cache_control":{"type":"ephemeral","ttl":"1h"}`
		blank  = `{"type":"text","text":" ",` + marker + `}`
		plain  = `{"type":"text","text":"a"}`
		marked = `{"type":"text","text":"a",` + marker + `}`
		result = `{"type":"tool_result","tool_use_id":"c","content":"r"`
	)
	user := func(blocks string) string { return `{"role":"user","content":[` + blocks + `]}` }
	request := func(messages string) string { return `{"messages":[` + messages + `]}` }
	rules := func(next chain.Stage) chain.Stage {
		noImages := mw.ReplaceBlocks(func(*chain.Block) bool { return true }, mw.Placeholders{CutMedium: "a"})
		return mw.BlankSystem()(mw.BlankText(mw.Blanks{Degree: mw.AnyBlank}, mw.Placeholders{OmittedContent: "a"})(noImages(mw.LostMarkers()(next))))
	}
	ruletest.Run(t, rules, ruletest.Anthropic, []ruletest.Case{
		{Name: "the block before", In: request(user(plain + "," + blank + "," + plain)), Want: request(user(marked + "," + plain))},
		{Name: "a marked block", In: request(user(marked + "," + blank)), Want: request(user(marked))},
		{Name: "a result", In: request(user(result + "}," + blank)), Want: request(user(result + "," + marker + "}"))},
		{
			Name: "the turn before", In: request(`{"role":"user","content":"a"},{"role":"assistant","content":[` + blank + `]}`),
			Want: request(user(marked)),
		},
		{Name: "a note", In: request(user(`{"type":"image","source":{"type":"url"},` + marker + `}`)), Want: request(user(marked))},
		{
			Name: "the system prompt", In: `{"messages":[` + user(plain) + `],"system":[` + plain + "," + blank + `]}`,
			Want: `{"messages":[` + user(plain) + `],"system":[` + marked + `]}`,
		},
	})
}
