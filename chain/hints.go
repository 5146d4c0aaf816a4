package chain

import "context"

// Hints give the rules facts that a session records but a request does not. Each hint is a number
// of messages, counted from the start of the request's history.
type Hints struct {
	// BeforeCompaction is how many messages were written before the history was last compacted.
	// Compaction invalidates the signatures of their thinking.
	BeforeCompaction int
	// OtherModel is how many messages were written before the conversation was
	// switched to the model that the request is for.
	OtherModel int
}

type hintsKey struct{}

// WithHints returns a context that carries the hints for one request.
func WithHints(ctx context.Context, hints Hints) context.Context {
	return context.WithValue(ctx, hintsKey{}, hints)
}

// Hints returns the hints in the run's context.
func (tr *Transcript) Hints() Hints {
	hints, _ := tr.ctx.Value(hintsKey{}).(Hints)
	return hints
}
