package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/internal/limits"
)

// maxNesting is how many levels of blocks inside blocks are decoded. No format has media deeper.
const maxNesting = 3

// An innerList is a list of blocks inside another block, with the turn that presents it to rules as
// [chain.Block.Inner].
type innerList struct {
	turn   *chain.Turn
	holder driver.Node
	path   string
}

// decodeInnerList sets the [chain.Block.Inner] of a block, from the first of the paths that leads
// to a list with an image or a file.
func (r *Request) decodeInnerList(o *driver.Origin, paths []string) {
	for _, path := range paths {
		list := r.Find(o.Node, path)
		if r.depth == maxNesting || r.blockCount > limits.Blocks || r.Kind(list) != '[' || !r.holdsMedia(list) {
			continue
		}
		o.Inner = driver.StartTurn(r.tr, chain.Facts{Role: chain.User, Seq: len(r.input) - 1})
		*driver.TurnOrigin(o.Inner) = driver.Origin{
			Doc: o.Doc, Layout: &Plain.Layout, Node: o.Node, Message: o.Message, Place: o.Place,
		}
		r.depth++
		r.Content(o.Inner, list, r.format.Nested)
		r.depth--
		r.innerLists = append(r.innerLists, innerList{o.Inner, o.Node, path})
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

// writeInnerLists writes the inner lists whose blocks were added, removed or replaced.
func (r *Request) writeInnerLists() {
	text := func(*chain.Block) *Shape { return r.format.Text(chain.User) }
	for _, list := range r.innerLists {
		if driver.Reshaped(list.turn) {
			r.StoreContent(list.holder, list.path, list.turn, nil, text, false)
		}
	}
}
