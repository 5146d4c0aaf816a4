package anthropic

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

const marker = "cache_control"

// CacheMarkers keeps a request to at most limit cache markers, by removing the earliest markers in the
// history. It also removes markers from thinking blocks, and shortens a one-hour marker that follows a
// five-minute marker.
func CacheMarkers(limit int) chain.Middleware {
	return whole.Request(func(turns []*chain.Turn) []*chain.Turn { return keepMarkers(turns, limit) })
}

func appendMarked(list []chain.Object, o chain.Object) []chain.Object {
	if o.Member(marker).IsObject() {
		return append(list, o)
	}
	return list
}

func keepMarkers(turns []*chain.Turn, limit int) []*chain.Turn {
	marked := make([]chain.Object, 0, 8) // room for the usual number, without an allocation
	for _, t := range turns {
		for b := range t.Blocks() {
			if b.Kind() == chain.Thinking {
				b.DeleteMember(marker, "thinking cannot have a cache marker; remove it")
			} else {
				marked = appendMarked(marked, b.Object())
			}
		}
		if t.Role() == chain.Result {
			marked = appendMarked(marked, t.Object())
		}
	}
	request, history := turns[0].Transcript().Object(), len(marked)
	for _, list := range [...]string{"tools", "system"} {
		for o := range request.Elements(list) {
			marked = appendMarked(marked, o)
		}
	}
	preamble := len(marked)
	// A marker on the request itself counts as a marker on the last block.
	marked = appendMarked(marked, request)
	for _, o := range marked[:max(len(marked)-limit, 0)] {
		o.DeleteMember(marker, "the request has too many cache markers; remove an early one")
	}
	// The server reads the tools and the system prompt before the history.
	short := false
	for _, part := range [...][]chain.Object{marked[history:preamble], marked[:history], marked[preamble:]} {
		for _, o := range part {
			switch {
			case !o.Member(marker).IsObject():
			case !o.Member(marker + ".ttl").Is("1h"):
				short = true
			case short:
				o.DeleteMember(marker+".ttl", "a one-hour cache marker follows a shorter one; shorten it")
			}
		}
	}
	return turns
}
