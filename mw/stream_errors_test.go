package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestStreamErrors(t *testing.T) {
	ruletest.Run(t, mw.StreamErrors(mw.Placeholders{FailedTurn: "failed"}), ruletest.Session, []ruletest.Case{
		{Name: "inside", In: "assistant(error): | user: text(q)", Want: "assistant: text(failed) | user: text(q)"},
		{Name: "last", In: "user: text(q) | assistant(error): text(failed) | assistant(error):", Want: "user: text(q)"},
		{Name: "with content", In: "assistant(error): text(r)"},
		{Name: "aborted", In: "assistant(aborted): | user: text(q)"},
	})
}
