package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/internal/limits"
)

// maxNesting is deeper than any format puts media in blocks in blocks.
const maxNesting = 3

// A nest is one such list, and the turn that stands for it.
type nest struct {
	turn   *chain.Turn
	holder driver.Node
	path   string
}

// decodeNest gives a block its [chain.Block.Inner].
func (r *Request) decodeNest(o *driver.Origin, paths []string) {
	for _, path := range paths {
		list := r.Find(o.Node, path)
		if r.depth == maxNesting || r.blockCount > limits.Blocks || r.Kind(list) != '[' || !r.holdsMedia(list) {
			continue
		}
		o.Inner = driver.StartTurn(r.tr, chain.Facts{Role: chain.User, Seq: len(r.input) - 1})
		*driver.TurnOrigin(o.Inner) = driver.Origin{Doc: o.Doc, Layout: &Plain.Layout, Node: o.Node, Message: o.Message, Place: o.Place}
		r.depth++
		r.Content(o.Inner, list, r.format.Nested)
		r.depth--
		r.nests = append(r.nests, nest{o.Inner, o.Node, path})
		return
	}
}

func (r *Request) holdsMedia(list driver.Node) bool {
	for n := range r.Items(list) {
		if r.format.Nested(r, n).kind&(chain.Image|chain.File) != 0 {
			return true
		}
	}
	return false
}

func (r *Request) writeNests() {
	for _, n := range r.nests {
		if driver.Reshaped(n.turn) {
			r.StoreContent(n.holder, n.path, n.turn, nil, func(*chain.Block) *Shape { return r.format.Text(chain.User) }, false)
		}
	}
}
