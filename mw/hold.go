package mw

import "github.com/turnwash/turnwash/chain"

// pass sends the turns that are not nil to the next stage.
func pass(next chain.Stage, turns ...*chain.Turn) (err error) {
	for _, t := range turns {
		if t != nil && err == nil {
			err = next.ServeTurn(t)
		}
	}
	return err
}

// end calls pass, and then ends the next stage.
func end(next chain.Stage, turns ...*chain.Turn) error {
	if err := pass(next, turns...); err != nil {
		return err
	}
	return next.End()
}

// afterEach builds a rule that sees each turn together with the turn before it. The visit function may
// drop the turn, or return a new turn to insert before it.
func afterEach(visit func(prev *chain.Predecessor, t *chain.Turn) *chain.Turn) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		var prev chain.Predecessor
		return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
			if between := visit(&prev, t); between != nil {
				prev.Advance(between)
				t.Transcript().Fail(next.ServeTurn(between))
			}
			prev.Advance(t)
		})(next)
	}
}
