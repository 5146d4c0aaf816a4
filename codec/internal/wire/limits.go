package wire

import "github.com/turnwash/turnwash/codec"

func tooMany(what string, limit int) error { return &codec.LimitError{Limit: limit, Of: what} }

var errTooManyChanges = tooMany("faults to repair", codec.MaxChanges)

// pastLimit returns an error if the request has become too much. Decoding stops adding
// to it then.
func (r *Request) pastLimit() error {
	switch growth := codec.MaxGrowth + 3*len(r.Input()); {
	case len(r.input) > codec.MaxTurns:
		return tooMany("messages and results", codec.MaxTurns)
	case r.blockCount > codec.MaxBlocks:
		return tooMany("blocks", codec.MaxBlocks)
	case r.Full():
		return tooMany("JSON values", codec.MaxValues)
	case r.Added() > growth:
		return tooMany("bytes of repairs", growth)
	}
	return nil
}
