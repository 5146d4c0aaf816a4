package mw

import "github.com/turnwash/turnwash/chain"

// Tail lets the external tests build a [tail].
type Tail struct {
	Holds       func(*chain.Turn) bool
	Inner, Last func(*chain.Turn)
}

func (t Tail) Wrap(next chain.Stage) chain.Stage {
	return tail{holds: t.Holds, inner: t.Inner, last: chain.EachTurn(chain.AnyRole, t.Last)}.wrap(next)
}
