package wire

import (
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/limits"
)

func tooMany(what string, limit int) error { return &codec.LimitError{Limit: limit, Of: what} }

var errTooManyChanges = tooMany("faults to repair", limits.Changes)

// checkLimits returns an error if the request has passed one of the limits. Decoding stops silently
// at a limit, and relies on this check to report it.
func (r *Request) checkLimits() error {
	switch growth := limits.Growth + 3*len(r.Input()); {
	case len(r.input) > limits.Turns:
		return tooMany("messages and results", limits.Turns)
	case r.blockCount > limits.Blocks:
		return tooMany("blocks", limits.Blocks)
	case r.Full():
		return tooMany("JSON values", limits.Values)
	case r.Added() > growth:
		return tooMany("bytes of repairs", growth)
	}
	return nil
}
