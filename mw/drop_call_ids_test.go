package mw_test

import (
	"testing"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDropCallIDs(t *testing.T) {
	const idless = `[{"role":"model","parts":[{"functionCall":{"name":"f","args":{}}}]},` +
		`{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"output":"1"}}}]}]`
	ruletest.Run(t, mw.DropCallIDs(), ruletest.Gemini, []ruletest.Case{
		{Name: "both sides", In: "assistant: call(a) | result(a): text(1)", Want: idless},
		{Name: "no ids", In: idless},
	})
}
