package anthropic

import "github.com/turnwash/turnwash/chain"

const marker = "cache_control"

// CacheMarkers keeps a request to at most limit cache markers, by removing the earliest markers in the
// history. It also removes markers from thinking blocks, and shortens a one-hour marker that follows a
// five-minute marker.
func CacheMarkers(limit int) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		s := &cacheMarkers{next: next, limit: limit}
		s.marked = s.buffer[:0]
		return s
	}
}

type cacheMarkers struct {
	next   chain.Stage
	limit  int
	tr     *chain.Transcript
	held   chain.Queue // from the first marked turn on
	marked []chain.Object
	buffer [8]chain.Object // backs marked, to save an allocation
}

func (s *cacheMarkers) ServeTurn(t *chain.Turn) error {
	s.tr = t.Transcript()
	for b := range t.Blocks() {
		if b.Kind() == chain.Thinking {
			b.DeleteMember(marker, "thinking cannot have a cache marker; remove it")
		} else {
			s.marked = appendMarked(s.marked, b.Object())
		}
	}
	if t.Role() == chain.Result {
		s.marked = appendMarked(s.marked, t.Object())
	}
	if len(s.marked) == 0 {
		return s.next.ServeTurn(t)
	}
	s.held.Push(t)
	return nil
}

func appendMarked(list []chain.Object, o chain.Object) []chain.Object {
	if o.Member(marker).IsObject() {
		return append(list, o)
	}
	return list
}

func (s *cacheMarkers) End() error {
	if s.tr != nil {
		s.repair()
	}
	return s.held.End(s.next, nil)
}

func (s *cacheMarkers) repair() {
	request, history := s.tr.Object(), len(s.marked)
	for _, list := range [...]string{"tools", "system"} {
		for o := range request.Elements(list) {
			s.marked = appendMarked(s.marked, o)
		}
	}
	preamble := len(s.marked)
	// A marker on the request itself counts as a marker on the last block.
	s.marked = appendMarked(s.marked, request)
	for _, o := range s.marked[:max(len(s.marked)-s.limit, 0)] {
		o.DeleteMember(marker, "the request has too many cache markers; remove an early one")
	}
	// The server reads the tools and the system prompt before the history.
	short := false
	for _, part := range [...][]chain.Object{s.marked[history:preamble], s.marked[:history], s.marked[preamble:]} {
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
}
