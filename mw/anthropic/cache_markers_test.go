package anthropic_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw/anthropic"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestCacheMarkers(t *testing.T) {
	const none, short, hour = "", `,"cache_control":{}`, `,"cache_control":{"ttl":"1h"}`
	request := func(system, first, second string) string {
		return `{"system":[{"type":"text"` + system + `}],"messages":[{"role":"user","content":[{"type":"tool_result"` + first + `},` +
			`{"type":"text"` + second + `}]}]}`
	}
	ruletest.Run(t, anthropic.CacheMarkers(2), ruletest.Anthropic, []ruletest.Case{
		{Name: "within the limit", In: request(hour, none, short)},
		{Name: "earliest of the history goes", In: request(short, short, short), Want: request(short, none, short)},
		{Name: "hour after minutes", In: request(short, none, hour), Want: request(short, none, short)},
		{Name: "on thinking", In: `[{"role":"assistant","content":[{"type":"thinking"` + short + `}]}]`,
			Want: `[{"role":"assistant","content":[{"type":"thinking"}]}]`},
	})
}
