package mw

import "github.com/turnwash/turnwash/chain"

// ResultImages moves the images of results and assistant turns into a user turn,
// for targets that take images from the user only. That turn follows the last
// result of the run, and opens with the label. A turn left empty gets the note.
func ResultImages(label, note string) chain.Middleware {
	return ResultMedia(func(b *chain.Block) bool { return b.Kind() == chain.Image }, label, note)
}

// ResultMedia is [ResultImages] for the images and files that moves picks.
func ResultMedia(moves func(*chain.Block) bool, label, note string) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		return &resultImages{next: next, moves: moves, label: label, note: note}
	}
}

type resultImages struct {
	next        chain.Stage
	moves       func(*chain.Block) bool
	label, note string
	carrier     *chain.Turn
}

func (s *resultImages) ServeTurn(t *chain.Turn) error {
	if t.Role() != chain.Result {
		if err := pass(s.next, &s.carrier); err != nil {
			return err
		}
	}
	if t.Role()&(chain.Result|chain.Assistant) != 0 && t.Has(chain.Image|chain.File) {
		for b := range t.Blocks() {
			if b.IsMedium() && s.moves(b) {
				s.move(b)
			}
		}
	}
	return s.next.ServeTurn(t)
}

func (s *resultImages) move(b *chain.Block) {
	t, what := b.Turn(), "an image"
	if b.Kind() == chain.File {
		what = "a document"
	}
	reason := "only the user may send " + what + "; move it to a user turn"
	if s.carrier == nil {
		s.carrier = t.Transcript().NewTurn(chain.User, s.label, reason)
	}
	s.carrier.Take(b, reason)
	if t.First() == nil {
		t.AppendText(s.note, "only "+what+" was there; say where it went")
	}
}

func (s *resultImages) End() error { return end(s.next, &s.carrier) }
