package remedy

import (
	"bytes"
	"hash/maphash"
	"slices"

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
		payload = substance(b.Member(""))
	case isToolReference(b): // the tool may be back in a later search
		payload = slices.Concat(b.Turn().ID(), b.Member("tool_name"))
	case !signature.Blank() && !signature.Is(mw.DummySignature): // every conversation has the same dummy
		payload = signature
	case b.Kind()&(chain.ServerCall|chain.ServerResult) != 0:
		payload = b.ID()
	case !b.Message().Member("id").Blank():
		payload = b.Message().Member("id")
	case b.Kind()&(chain.Compaction|chain.OtherKind) != 0:
		payload = substance(b.Member(""))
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

// substance returns the longest string of v if that is data. A short one may be a name or
// a type that other blocks have too, so then it returns all but those of a cache marker.
func substance(v chain.Value) []byte {
	const data = 256
	var longest, all []byte
	isString := false
	for piece := range bytes.SplitSeq(v, []byte(`"`)) {
		if len(piece) > len(longest) {
			longest = piece
		}
		if isString && len(longest) < data && !slices.Contains(markerWords, string(piece)) {
			all = append(append(all, piece...), '"')
		}
		isString = !isString
	}
	if len(longest) < data {
		return all
	}
	return longest
}

var markerWords = []string{"cache_control", "type", "ephemeral", "ttl", "5m", "1h"}

func (l *Lessons) isRefused(print uint64) bool {
	return print != 0 && (l.Refused[print] || l.Known != nil && l.Known(print))
}

// isState reports whether b is the server's own, other than reasoning: the use of its
// tools, a summary, or an item that we do not know.
func isState(b *chain.Block) bool {
	return b.Kind()&(chain.ServerCall|chain.ServerResult|chain.Compaction) != 0 || b.Kind() == chain.OtherKind && b.Signature().Blank() && b.Message().Member("role") == nil
}

func isToolReference(b *chain.Block) bool {
	return b.Kind() == chain.OtherKind && b.Member("type").Is("tool_reference")
}

// sealedMembers are where gateways keep signed reasoning in a message of Chat Completions.
var sealedMembers = [...]string{"thinking_blocks", "reasoning_items", "reasoning_opaque", "provider_specific_fields"}

func isReference(b *chain.Block) bool { return b.Kind() == chain.OtherKind && responses.IsReference(b) }

// withoutRefused returns the rules that take out the blocks with refused fingerprints.
func (l *Lessons) withoutRefused(t catalog.Target, s policy.Settings) []chain.Middleware {
	texts := s.Texts.Value()
	refused := func(b *chain.Block) bool { return l.isRefused(fingerprint(b)) }
	return []chain.Middleware{
		chain.Once(l.forgetContainers),
		mw.ReplaceMedia(refused, texts.CutMedium),
		responses.DropRefusedReferences(refused, "the server no longer has the item; drop the reference"),
		mw.BlocksAsText(func(b *chain.Block) bool { return (isState(b) || isToolReference(b)) && refused(b) }, texts.ToolLabels()),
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
		chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
			for _, name := range sealedMembers {
				if l.isRefused(digest(t.Message().Member(name))) {
					t.Message().DeleteMember(name, "the server refuses the signed reasoning; delete it")
				}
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
