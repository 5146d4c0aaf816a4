package mw

import "github.com/turnwash/turnwash/chain"

// NextPrompt makes a history end with the user. It adds prompt as a user turn. If prompt is empty, it
// adds texts.Continue instead, unless the history already ends with a user turn or a result.
func NextPrompt(prompt string, texts Placeholders) chain.Middleware {
	filler := texts.WithDefaults().Continue
	return func(next chain.Stage) chain.Stage {
		s := &nextPrompt{next: next, prompt: prompt, filler: filler}
		return chain.Once(func(tr *chain.Transcript) { s.tr = tr })(s)
	}
}

type nextPrompt struct {
	next           chain.Stage
	prompt, filler string
	tr             *chain.Transcript
	last           chain.Role
}

func (s *nextPrompt) ServeTurn(t *chain.Turn) error {
	if t.Role() != chain.System {
		s.last = t.Role()
	}
	return s.next.ServeTurn(t)
}

func (s *nextPrompt) End() error {
	var added *chain.Turn
	switch {
	case s.tr == nil:
	case s.prompt != "":
		added = s.tr.NewTurn(chain.User, s.prompt, "the caller has a prompt; add it as a user turn")
	case s.last&(chain.User|chain.Result) == 0:
		added = s.tr.NewTurn(chain.User, s.filler, "the history does not end with the user; add a user turn")
	}
	return end(s.next, added)
}
