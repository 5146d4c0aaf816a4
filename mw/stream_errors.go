package mw

import "github.com/turnwash/turnwash/chain"

// StreamErrors gives the text to a session's assistant turns that ended in an
// error with no content. At the end of the history they go instead, since the
// model would take them for the start of its reply.
func StreamErrors(text string) chain.Middleware {
	failed := func(t *chain.Turn) bool {
		return t.Facts().Stop == chain.StopError && (t.First() == nil || t.First() == t.Last() && t.First().Text().Is(text))
	}
	return tail{
		holds: failed,
		inner: func(t *chain.Turn) {
			if failed(t) && t.First() == nil {
				t.AppendText(text, "the turn failed before it had content; say so")
			}
		},
		last: func(t *chain.Turn) { t.Drop("the last turn failed before it had content; drop it") },
	}.wrap
}
