package chain_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
)

const dialogue = `{"messages":[{"role":"user","content":"q"},{"role":"assistant","content":"r"}]}`

func stream(t *testing.T, c chain.Chain) (turns, changes []string, err error) {
	t.Helper()
	request, err := anthropic.Parse([]byte(dialogue))
	require.NoError(t, err)
	defer request.Release()
	var sink chain.Recorder
	err = request.Stream(t.Context(), &sink, codec.Run{Chain: c, OnChange: func(change chain.Change) {
		changes = append(changes, fmt.Sprintf("%s %s %v", change.Rule, change.Action, change.Place))
	}})
	assert.Equal(t, err == nil, sink.Ended)
	return sink.Turns, changes, err
}

// signer returns a rule that appends its own name to each user turn.
func signer(name string) chain.Rule {
	return chain.Rule{Name: name, Middleware: chain.EachTurn(chain.User, func(t *chain.Turn) { t.AppendText(name, "unsigned; sign") })}
}

type stage struct {
	serve func(*chain.Turn) error
	end   func() error
}

func (s stage) ServeTurn(t *chain.Turn) error { return s.serve(t) }
func (s stage) End() error                    { return s.end() }

func ruleOf(name string, serve func(next chain.Stage, t *chain.Turn) error) chain.Rule {
	return chain.Rule{Name: name, Middleware: func(next chain.Stage) chain.Stage {
		return stage{func(t *chain.Turn) error { return serve(next, t) }, next.End}
	}}
}

func TestChainPicksAndOrdersRules(t *testing.T) {
	base := chain.New(signer("a"), signer("b"))
	forSessions, forRequests, never := signer("sessions"), signer("requests"), signer("never")
	forSessions.Scope, forRequests.Scope = chain.Sessions, chain.Requests
	never.When = func(tr *chain.Transcript) bool { return tr.Member("thinking").Exists() }
	for name, c := range map[string]struct {
		chain chain.Chain
		want  string
	}{
		"zero":           {chain.Chain{}, ""},
		"New":            {base, " text(a) text(b)"},
		"Append":         {base.Append(signer("c")), " text(a) text(b) text(c)"},
		"Prepend":        {base.Prepend(signer("c")), " text(c) text(a) text(b)"},
		"Without":        {base.Without("a", "unknown"), " text(b)"},
		"Scope and When": {chain.New(forSessions, forRequests, never), " text(requests)"},
	} {
		turns, _, err := stream(t, c.chain)
		require.NoError(t, err)
		assert.Equal(t, []string{"user: text(q)" + c.want, "assistant: text(r)"}, turns, name)
	}
}

func TestChangesAreAttributed(t *testing.T) {
	inserter := ruleOf("inserter", func(next chain.Stage, turn *chain.Turn) error {
		tr, role := turn.Transcript(), turn.Role()
		if err := next.ServeTurn(turn); err != nil || role != chain.User {
			return err
		}
		return next.ServeTurn(tr.NewTurn(chain.System, "s", "missing; add it"))
	})
	once := chain.Rule{Name: "once", Middleware: chain.Once(func(tr *chain.Transcript) { tr.SetMember("n", chain.Value("1"), "missing; set it") })}
	_, changes, err := stream(t, chain.New(signer("a"), inserter, signer("b"), once))
	require.NoError(t, err)
	assert.Equal(t, []string{"once rewrite request", "a insert message 0", "b insert message 0", "inserter insert message 0"}, changes)
}

func TestSilentDropIsReported(t *testing.T) {
	swallow := ruleOf("swallow", func(next chain.Stage, turn *chain.Turn) error {
		if turn.Role() == chain.Assistant {
			return nil
		}
		return next.ServeTurn(turn)
	})
	turns, changes, err := stream(t, chain.New(swallow))
	require.NoError(t, err)
	assert.Equal(t, []string{"user: text(q)"}, turns)
	assert.Equal(t, []string{"swallow drop message 1"}, changes)
}

// holder returns a rule that holds back the turns with these roles until the transcript ends.
func holder(roles chain.Role, edit func(*chain.Turn)) chain.Rule {
	return chain.Rule{Name: "holder", Middleware: func(next chain.Stage) chain.Stage {
		var held chain.Queue
		return stage{
			serve: func(t *chain.Turn) error {
				if t.Role()&roles == 0 {
					return next.ServeTurn(t)
				}
				held.Push(t)
				return nil
			},
			end: func() error { return errors.Join(held.Flush(next, edit), next.End()) },
		}
	}}
}

func TestSilentReorderIsReported(t *testing.T) {
	turns, changes, err := stream(t, chain.New(holder(chain.User, nil)))
	require.NoError(t, err)
	assert.Equal(t, []string{"assistant: text(r)", "user: text(q)"}, turns)
	require.Len(t, changes, 1)
	assert.Contains(t, changes[0], "move message 0")
}

func TestErrorEndsTheRun(t *testing.T) {
	turns, _, err := stream(t, chain.New(ruleOf("fail", func(chain.Stage, *chain.Turn) error { return assert.AnError })))
	require.ErrorIs(t, err, assert.AnError)
	assert.Empty(t, turns)
}

func TestChainIsSafeForConcurrentUse(t *testing.T) {
	shared := chain.New(signer("a"), holder(chain.AnyRole, nil))
	for i := range 4 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			for range 50 {
				turns, _, err := stream(t, shared)
				require.NoError(t, err)
				require.Equal(t, []string{"user: text(q) text(a)", "assistant: text(r)"}, turns)
			}
		})
	}
}
