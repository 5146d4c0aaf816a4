package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/limits"
)

// maxNesting is how many levels of blocks inside blocks are decoded. No format has media deeper.
const maxNesting = 3

// An innerList is a list of blocks inside another block, with the turn that presents it to rules as
// [chain.Block.Inner].
type innerList struct {
	turn *chain.Turn
	path string
}

// decodeInnerList sets the [chain.Block.Inner] of a block, from the first of the paths that leads
// to a list with an image or a file.
func (r *Request) decodeInnerList(b *chain.Block, paths []string) {
	for _, path := range paths {
		list := r.Find(b.Origin.Node, path)
		if r.depth == maxNesting || r.blockCount > limits.Blocks || r.Kind(list) != '[' || !r.holdsMedia(list) {
			continue
		}
		r.depth++
		r.Content(Driver.Nest(b), list, r.format.Nested)
		r.depth--
		r.innerLists = append(r.innerLists, innerList{b.Inner(), path})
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
	for _, list := range r.innerLists {
		if list.turn.Origin.Reshaped {
			r.StoreContent(list.turn.Origin.Node, list.path, list.turn, nil, r.format.shapeOfText, false)
		}
	}
}
