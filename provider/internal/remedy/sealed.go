package remedy

import (
	"bytes"
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/responses"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

var seed = maphash.MakeSeed()

// fingerprint identifies a block by what the server checks of it, so that a cache
// marker that moves along does not change it. It is zero if there is nothing to check.
func fingerprint(b *chain.Block) uint64 {
	var payload []byte
	switch signature := b.Signature(); {
	case b.Kind() == chain.Image && b.Text() != nil:
		payload = b.Text()
	case b.IsMedium():
		payload = longestString(b.Member(""))
	case !signature.Blank() && !signature.Is(mw.DummySignature): // every conversation has the same dummy
		payload = signature
	case b.Kind()&(chain.ServerCall|chain.ServerResult) != 0:
		payload = b.ID()
	case !b.Message().Member("id").Blank():
		payload = b.Message().Member("id")
	case b.Kind()&(chain.Compaction|chain.OtherKind) != 0:
		payload = longestString(b.Member(""))
	case b.Kind() == chain.Text && !b.Member("citations").Empty():
		payload = b.Member("citations")
	}
	return digest(payload)
}

func digest(payload []byte) uint64 {
	if len(payload) == 0 {
		return 0
	}
	return maphash.Bytes(seed, payload)
}

func longestString(v chain.Value) (longest []byte) {
	for piece := range bytes.SplitSeq(v, []byte(`"`)) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	return longest
}

func (l *Lessons) isRefused(print uint64) bool {
	return print != 0 && (l.Refused[print] || l.Known != nil && l.Known(print))
}

// isState reports whether b is the server's own, other than reasoning: the use of its
// tools, a summary, or an item that we do not know.
func isState(b *chain.Block) bool {
	return b.Kind()&(chain.ServerCall|chain.ServerResult|chain.Compaction) != 0 || b.Kind() == chain.OtherKind && b.Signature().Blank() && b.Message().Member("role") == nil
}

func isReference(b *chain.Block) bool { return b.Kind() == chain.OtherKind && responses.IsReference(b) }

// withoutRefused returns the rules that take out the blocks with refused fingerprints.
func (l *Lessons) withoutRefused(t catalog.Target, s policy.Settings) []chain.Middleware {
	texts := s.Texts.Value()
	refused := func(b *chain.Block) bool { return l.isRefused(fingerprint(b)) }
	return []chain.Middleware{
		chain.Once(l.forgetContainers),
		mw.ReplaceMedia(refused, texts.CutMedium),
		responses.DropRefusedReferences(refused, "the server no longer has the item; drop the reference"),
		mw.BlocksAsText(func(b *chain.Block) bool { return isState(b) && refused(b) }, texts.ToolLabels()),
		chain.EachBlock(chain.Assistant, chain.Text, func(b *chain.Block) {
			if !b.Member("citations").Empty() && refused(b) {
				b.DeleteMember("citations", "the server refuses what the text cites; delete the citations")
			}
		}),
		chain.EachTurn(chain.User|chain.System|chain.Result, func(t *chain.Turn) {
			if l.isRefused(itemID(t)) {
				t.DeleteMember("id", "the server refuses the item's id; delete it")
			}
		}),
		policy.ForeignReasoning(t, s, func(t *chain.Turn) bool {
			for b := range t.Blocks() {
				if !isState(b) && refused(b) {
					return true
				}
			}
			return false
		}),
	}
}

// itemID returns the fingerprint of the id of a client's item, unless that is its call's.
func itemID(t *chain.Turn) uint64 {
	if id := t.Member("id"); id.IsString() && !bytes.Equal(id, t.ID()) {
		return digest(id)
	}
	return 0
}

// eachContainer visits the objects that name a container on the server, and the path in each.
func eachContainer(tr *chain.Transcript, visit func(holder chain.Object, path string, isTool bool)) {
	for _, path := range [...]string{"container", "container.id"} {
		if tr.Member(path).IsString() {
			visit(tr.Object(), path, false)
		}
	}
	for tool := range tr.Object().Elements("tools") {
		if tool.Member("container").IsString() {
			visit(tool, "container", true)
		}
	}
}

func (l *Lessons) forgetContainers(tr *chain.Transcript) {
	const reason = "the container has expired; ask for a new one"
	eachContainer(tr, func(holder chain.Object, path string, isTool bool) {
		switch {
		case !l.isRefused(digest(holder.Member(path))):
		case isTool:
			holder.SetMember(path, chain.Value(`{"type":"auto"}`), reason)
		default:
			holder.DeleteMember(path, reason)
		}
	})
}
