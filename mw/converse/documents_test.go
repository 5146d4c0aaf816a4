package converse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/converse"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDocuments(t *testing.T) {
	documents := func(names ...string) string {
		list := `[{"role":"user","content":[`
		for _, name := range names {
			list += fmt.Sprintf(`{"document":{"name":%q}},`, name)
		}
		return list + `{"text":"see"}]}]`
	}
	ruletest.Run(t, converse.Documents(mw.Placeholders{Document: "see"}), ruletest.Converse, []ruletest.Case{
		{Name: "valid", In: documents("Q3 (final) [v-2]")},
		{Name: "malformed", In: documents("a.pdf", " b  c", "..."), Want: documents("a pdf", "b c", "document")},
		{Name: "taken", In: documents("a", "a (2)", "a"), Want: documents("a", "a (2)", "a (3)")},
		{Name: "long", In: documents(strings.Repeat("é", 201)), Want: documents(strings.Repeat("é", 188))},
		{Name: "no text", In: `[{"role":"user","content":[{"document":{"name":"a"}}]}]`, Want: documents("a")},
	})
}
