package anthropic

import "github.com/turnwash/turnwash/chain"

// LoopThinking turns thinking off, by deleting the member at path, if a request ends in results and
// its tool loop did not start with a thinking block. Older models refuse such a request, and signed
// thinking cannot be made up.
func LoopThinking(path string) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &loopThinking{next: next, path: path} }
}

type loopThinking struct {
	next chain.Stage
	path string
	tr   *chain.Transcript

	opened, thought bool // whether a tool loop has started, and whether its first block was thinking
	inResults       bool // the latest wire message opens with a result
}

func (s *loopThinking) ServeTurn(t *chain.Turn) error {
	s.tr = t.Transcript()
	switch t.Role() {
	case chain.Result:
		s.inResults = true
	case chain.Assistant:
		s.inResults = false
		if !s.opened && t.First() != nil {
			s.opened, s.thought = true, t.First().Kind() == chain.Thinking
		}
	case chain.User:
		// Text after results does not end the loop: the server joins it to the results.
		s.opened = s.opened && s.inResults
	default:
	}
	return s.next.ServeTurn(t)
}

func (s *loopThinking) End() error {
	if s.inResults && s.opened && !s.thought {
		s.tr.DeleteMember(s.path, "the open tool loop has lost its thinking; turn thinking off for this request")
	}
	return s.next.End()
}
