package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestNoCacheMarkers(t *testing.T) {
	ruletest.Run(t, mw.NoCacheMarkers(), ruletest.Anthropic, []ruletest.Case{
		{Name: "blocks and tools", In: `{"tools":[{"cache_control":{}}],"messages":[{"role":"user","content":[{"type":"odd","x":1,"cache_control":{}}]}]}`,
			Want: `{"tools":[{}],"messages":[{"role":"user","content":[{"type":"odd","x":1}]}]}`},
		{Name: "a cache point", On: ruletest.Converse, In: `[{"role":"user","content":[{"text":"q"},{"cachePoint":{"type":"default"}}]}]`,
			Want: "user: text(q)"},
	})
}
