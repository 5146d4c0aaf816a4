package policy

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// storedTable returns the rules whose changes are right for any provider. They depend on
// the format, but not on the model or the server.
func (p *plan) storedTable() []row {
	rows := slices.DeleteFunc(p.table(), func(r row) bool {
		return r.name != "lone-surrogates" && r.name != "malformed-calls" && r.name != "pair-tool-calls"
	})
	for i := range rows {
		r := &rows[i]
		if r.name != "pair-tool-calls" {
			continue
		}
		// What some target takes stays where it is.
		pairing := mw.Pairing{Stored: true, Neighbours: chain.AnyKind, TextFirst: true, OthersBetween: true}
		if r.scope == requests {
			pairing.ByName, pairing.OptionalIDs = p.Pairing.ByName, p.Pairing.OptionalIDs
		}
		r.wanted, r.does = true, mw.PairToolCalls(p.pairing(pairing))
	}
	return rows
}
