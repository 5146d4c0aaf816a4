package recovery

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A history holds the fingerprints of a conversation as the caller wrote it. The fingerprints leave out
// cache markers, which move from turn to turn, and system messages, which often contain the date.
type history struct {
	// sums[n] is the fingerprint of the first n turns. replied is the n of the latest reply.
	sums      []uint64
	replied   int
	hasSystem bool // a message of the history has the system role
	// parts lists what steps could take, in order. fingerprints maps each part's offset to its fingerprint.
	parts        []part
	fingerprints map[int64]uint64
}

// A part is a block or turn that a step may take. Its fingerprint also covers all earlier turns, so an image
// that is sent twice makes two different parts.
type part struct {
	chain.Place
	fingerprint uint64
	class       Class
	kind        string // its type in the request
	turn, size  int
}

func mix(a, b uint64) uint64 {
	a = (a ^ b) * 0x9e3779b97f4a7c15
	return a ^ a>>32
}

// afterTurn returns the fingerprint of a history with one more turn.
func afterTurn(before uint64, t *chain.Turn) uint64 {
	sum := mix(before, uint64(t.Role()))
	if t.Role() == chain.OtherRole && t.First() == nil { // its content is not decoded
		return mix(sum, xxhash.Sum64(t.Member("")))
	}
	for b := range t.Blocks() {
		if !isCachePoint(b) {
			sum = mix(sum, digest(b))
		}
	}
	return sum
}

func isCachePoint(b *chain.Block) bool {
	return b.Kind() == chain.OtherKind && b.Member("cachePoint") != nil
}

// digest returns a hash of a block's content, without its cache marker.
func digest(b *chain.Block) uint64 {
	if b.Kind() == chain.Call {
		return mix(mix(xxhash.Sum64(b.ID()), xxhash.Sum64(b.Name())), xxhash.Sum64(b.Arguments()))
	} else if text := b.Text(); text != nil && b.Kind() != chain.Thinking {
		return xxhash.Sum64(text)
	}
	const punctuation = "{}, \t\r\n"
	json, marker, isMarked := bytes.Cut(b.Member(""), []byte(`"cache_control"`))
	if _, rest, _ := bytes.Cut(marker, []byte("}")); isMarked {
		json = slices.Concat(bytes.TrimRight(json, punctuation), []byte(","), bytes.TrimLeft(rest, punctuation))
	}
	return xxhash.Sum64(bytes.Trim(json, punctuation))
}

// historyOf computes the fingerprint of each prefix of the turns.
func historyOf(seed uint64, turns []*chain.Turn) *history {
	h := &history{sums: append(make([]uint64, 0, len(turns)+1), seed)}
	for _, t := range turns {
		h.hasSystem = h.hasSystem || t.Role() == chain.System
		// System turns are skipped, unless the history has nothing else.
		if t.Role() != chain.System || len(h.sums) == 1 && t == turns[len(turns)-1] {
			seed = afterTurn(seed, t)
			if h.sums = append(h.sums, seed); t.Role() == chain.Assistant {
				h.replied = h.turns()
			}
		}
	}
	return h
}

func (h *history) turns() int { return len(h.sums) - 1 }

func (h *history) whole() uint64 { return h.sums[h.turns()] }

// findParts fills in h.parts. signedMembers is the path at which a message may hold signed reasoning, or "".
func (h *history) findParts(seed uint64, turns []*chain.Turn, signedMembers string) {
	h.fingerprints = make(map[int64]uint64)
	add := func(p part) {
		if p.class != 0 {
			h.parts, h.fingerprints[p.Offset] = append(h.parts, p), p.fingerprint
		}
	}
	containers := part{Place: ContainersPlace, fingerprint: seed, kind: "container", turn: -1}
	catalog.EachContainer(turns[0].Transcript(), func(holder chain.Object, path string, _ chain.Value) {
		containers.fingerprint, containers.class = mix(containers.fingerprint, xxhash.Sum64(holder.Member(path))), Signed
	})
	add(containers)
	for i, t := range turns {
		switch id := t.Member("id"); {
		case isUnknownTurn(t):
			add(part{t.Place(), seed, Unknown, t.Member("type|role").String(), i, 0})
		case t.Role() != chain.Assistant && id.Exists() && !bytes.Equal(id, t.ID()),
			signedMembers != "" && t.Member(signedMembers).Exists():
			add(part{t.Place(), seed, Signed, "", i, 0})
		}
		for b := range t.AllBlocks() {
			if class := classOf(b); class != 0 {
				add(part{b.Place(), mix(seed, digest(b)), class, typeOf(b.Object(), false), i, b.Size()})
			}
		}
		if t.Role() != chain.System {
			seed = afterTurn(seed, t)
		}
	}
}

// blocks returns the fingerprints of the parts of a class.
func (h *history) blocks(class Class) []uint64 {
	if class != LatestImage && class != OlderImages {
		return h.where(func(p *part) bool { return p.class == class })
	}
	images := h.blocks(Images)
	if class == LatestImage {
		return images[max(len(images)-1, 0):]
	}
	return images[:max(len(images)-1, 0)]
}

// where returns the fingerprints of the parts that match.
func (h *history) where(match func(*part) bool) (fingerprints []uint64) {
	for i := range h.parts {
		if match(&h.parts[i]) {
			fingerprints = append(fingerprints, h.parts[i].fingerprint)
		}
	}
	return fingerprints
}

// Digest returns for each message a hash of the conversation up to and including it, or zero for the system
// messages at its start.
func (r *Request) Digest() (sums []uint64) {
	var sum uint64
	r.walk(r.Body, chain.Chain{}, func(t *chain.Turn) {
		for len(sums) <= int(t.Place().Message) {
			sums = append(sums, sum)
		}
		if t.Role() != chain.System {
			sum = afterTurn(sum, t)
			sums[len(sums)-1] = sum
		}
	})
	return sums
}
