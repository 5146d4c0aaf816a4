package converse_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/converse"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDocumentSize(t *testing.T) {
	prompt := func(format, data string) string {
		return `[{"role":"user","content":[{"document":{"format":"` + format + `","name":"a","source":{"bytes":"` + data + `"}}}]}]`
	}
	ruletest.Run(t, converse.DocumentSize(3, []string{"pdf"}, mw.Placeholders{CutMedium: "gone"}), ruletest.Converse, []ruletest.Case{
		{Name: "at the limit", In: prompt("csv", "AAAA")},
		{Name: "past it", In: prompt("csv", "AAAAAAAA"), Want: `[{"role":"user","content":[{"text":"gone"}]}]`},
		{Name: "exempt", In: prompt("pdf", "AAAAAAAA")},
	})
}
