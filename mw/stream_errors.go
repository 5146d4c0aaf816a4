package mw

import "github.com/turnwash/turnwash/chain"

// StreamErrors adds texts.FailedTurn to a session's assistant turns that ended in an error before they had
// content. At the end of the history such turns are dropped instead, because the model would take the
// text for the start of its reply.
func StreamErrors(texts Placeholders) chain.Middleware {
	text := texts.WithDefaults().FailedTurn
	failed := func(t *chain.Turn) bool {
		first := t.First()
		return t.Facts().Stop == chain.StopError && (first == nil || first == t.Last() && first.Text().Is(text))
	}
	drop := func(t *chain.Turn) { t.Drop("the last turn failed before it had content; drop it") }
	return tail{
		holds: failed,
		inner: func(t *chain.Turn) {
			if failed(t) && t.First() == nil {
				t.AppendText(text, "the turn failed before it had content; say so")
			}
		},
		last: chain.EachTurn(chain.AnyRole, drop),
	}.wrap
}
