package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// ForStorage keeps only the changes that are right for any provider, so that the output of
// [Sanitize] can be saved in place of its input. A call without a result gets an error result, a
// misplaced result moves back, an exact duplicate is dropped, and half a surrogate pair is replaced.
// No other turn is added or merged, no id is rewritten, and no image is shrunk. Budgets and [Always]
// are ignored.
//
// The target may still refuse the output, so send it through a transport as before. Use it
// when no tool is running, since a call at the end of the history counts as having lost its result.
func ForStorage() Option { return func(c *config) { c.forStorage = true } }

// storageRows returns the rules for [ForStorage]. They depend on the format, but not on the model or server.
func (p *builder) storageRows() (rows []row) {
	for _, r := range p.table() {
		switch r.name {
		case "lone-surrogates", "malformed-calls":
			rows = append(rows, r)
		case "pair-tool-calls":
			// The most lenient pairing: a result stays where it is if any provider accepts it there.
			pairing := mw.Pairing{Stored: true, Neighbours: chain.AnyKind, TextFirst: true, OthersBetween: true}
			if r.scope == requests {
				pairing.ByName, pairing.OptionalIDs = p.Pairing.ByName, p.Pairing.OptionalIDs
			}
			r.wanted, r.does = true, mw.PairToolCalls(p.pairing(pairing))
			rows = append(rows, r)
		}
	}
	return rows
}
