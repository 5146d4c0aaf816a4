package mw

import "github.com/turnwash/turnwash/chain"

// Tail lets the external tests build a [tail].
type Tail struct {
	Holds       func(*chain.Turn) bool
	Inner, Last func(*chain.Turn)
}

func (t Tail) Wrap(next chain.Stage) chain.Stage { return tail{t.Holds, t.Inner, t.Last}.wrap(next) }
