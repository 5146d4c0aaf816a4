package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestStoredResult(t *testing.T) {
	ruletest.Run(t, mw.StoredResult("c", "", mw.Placeholders{MissingResult: "unknown"}), ruletest.Responses, []ruletest.Case{
		{Name: "a stored history", With: `"previous_response_id":"r"`, In: "user: text(q)", Want: "result(c): text(unknown) | user: text(q)"},
		{Name: "the whole history", In: "user: text(q)"},
	})
}
