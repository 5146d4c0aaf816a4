// Package ruletest runs table tests of a rule on real transcripts. Only tests
// may import it.
//
// A transcript is written as [chain.Recorder] prints it, with " | " between
// turns. An assistant turn may give its stop reason, and every tool is named f:
//
//	user: text(Hi) | assistant(error): thinking(Hm)* call(a) | result(a)!: text(No)
//
// A "*" marks a signed block, and a "!" a result that is an error. A [Case] without Want must come out
// unchanged. A case runs in the formats given to [Run], such as [All], unless its On names others, such
// as [Gemini].
//
// A transcript that this notation cannot express is written as JSON: a list of messages,
// or a whole request.
package ruletest

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// A Case is a transcript and what a rule should make of it.
type Case struct {
	Name, In string
	// Want is empty if the transcript must come out byte for byte.
	Want string
	// On and Rule, if set, replace the formats and the rule given to [Run].
	On   Format
	Rule chain.Middleware
	// With is JSON for further top-level members of the request, such as `"store":false`.
	With  string
	Hints chain.Hints
}

// Run tests each case in each of the formats.
func Run(t *testing.T, rule chain.Middleware, formats Format, cases []Case) {
	t.Helper()
	for _, c := range cases {
		if c.Rule == nil {
			c.Rule = rule
		}
		for f := range cmp.Or(c.On, formats).Each() {
			t.Run(c.Name+"/"+f.String(), func(t *testing.T) { c.check(t, f) })
		}
	}
}

func (c Case) check(t *testing.T, f Format) {
	in := f.build(t, c.In, c.With)
	out := c.apply(t, f, in)
	if c.Want == "" {
		assert.Equal(t, in, out)
		return
	}
	assert.NotEqual(t, in, out, "the rule did not fire")
	if want := f.build(t, c.Want, c.With); isJSON(c.Want) {
		assert.JSONEq(t, want, out, out)
	} else {
		assert.Equal(t, f.Turns(t, want), f.Turns(t, out), out)
	}
}

// Apply returns the JSON that a rule makes of a transcript, for tests that
// cannot spell out the result.
func Apply(t *testing.T, rule chain.Middleware, f Format, in string) string {
	t.Helper()
	return Case{Rule: rule}.apply(t, f, f.build(t, in, ""))
}

// apply runs the rule and returns its output. It also checks what every rule promises: the report
// agrees with the output, and a second run changes nothing.
func (c Case) apply(t *testing.T, f Format, in string) string {
	t.Helper()
	var changes []chain.Change
	ctx := chain.WithHints(t.Context(), c.Hints)
	run := codec.Run{
		Chain:    chain.New(chain.Rule{Name: "tested", Middleware: c.Rule}),
		OnChange: func(change chain.Change) { changes = append(changes, change) },
	}
	out := f.rewrite(ctx, t, in, run)
	require.Equal(t, out != in, len(changes) > 0, "the report %v disagrees with the output %s", changes, out)
	for _, change := range changes {
		assert.Equal(t, "tested", change.Rule)
		assert.NotEmpty(t, change.Fix, `a reason is "problem; fix"`)
		assert.NotContains(t, change.Problem, "did not pass the turn on")
	}
	changes = nil
	assert.Equal(t, out, f.rewrite(ctx, t, out, run), "second run")
	assert.Empty(t, changes, "second run")
	return out
}

func isJSON(transcript string) bool {
	return strings.HasPrefix(transcript, "[") || strings.HasPrefix(transcript, "{")
}
