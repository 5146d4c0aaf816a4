package mw

import "github.com/turnwash/turnwash/chain"

// ResultImages moves attachments out of results and assistant turns into a new user turn, for targets that take
// them only from the user. It moves the images and files for which moves returns true, or all images if that is nil.
// The new turn starts with texts.ToolImages, and comes after any adjacent results. A turn that is left empty gets
// texts.MovedImage.
func ResultImages(moves func(*chain.Block) bool, texts Placeholders) chain.Middleware {
	label, note := texts.WithDefaults().ToolImages, texts.WithDefaults().MovedImage
	return func(next chain.Stage) chain.Stage {
		return &resultImages{next: next, moves: moves, label: label, note: note}
	}
}

type resultImages struct {
	next        chain.Stage
	moves       func(*chain.Block) bool
	label, note string
	userTurn    *chain.Turn // the new user turn, until it is sent
}

func (s *resultImages) ServeTurn(t *chain.Turn) error {
	var finished *chain.Turn
	if t.Role() != chain.Result {
		finished, s.userTurn = s.userTurn, nil
	}
	if t.Role()&(chain.Result|chain.Assistant) != 0 && t.Has(chain.Image|chain.File) {
		for b := range t.Blocks() {
			if b.IsMedium() && (s.moves == nil && b.Kind() == chain.Image || s.moves != nil && s.moves(b)) {
				s.move(b)
			}
		}
	}
	return pass(s.next, finished, t)
}

func (s *resultImages) move(b *chain.Block) {
	t, what := b.Turn(), "an image"
	if b.Kind() == chain.File {
		what = "a document"
	}
	reason := "only the user may send " + what + "; move it to a user turn"
	if s.userTurn == nil {
		s.userTurn = t.Transcript().NewTurn(chain.User, s.label, reason)
	}
	s.userTurn.Take(b, reason)
	if t.First() == nil {
		t.AppendText(s.note, "only "+what+" was there; say where it went")
	}
}

func (s *resultImages) End() error { return end(s.next, s.userTurn) }
