package mw

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/texts"
)

// ResultImages moves the images of results and assistant turns into a new user turn, for targets that
// take images only from the user. The new turn starts with label, and comes after any adjacent
// results. A turn that is left empty gets the text note.
func ResultImages(label, note string) chain.Middleware {
	return ResultMedia(func(b *chain.Block) bool { return b.Kind() == chain.Image }, label, note)
}

// ResultMedia is like [ResultImages], for the images and files for which moves returns true.
func ResultMedia(moves func(*chain.Block) bool, label, note string) chain.Middleware {
	label = cmp.Or(label, texts.ToolImages)
	note = cmp.Or(note, texts.MovedImage)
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
	if t.Role() != chain.Result {
		if err := pass(s.next, &s.userTurn); err != nil {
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
	if s.userTurn == nil {
		s.userTurn = t.Transcript().NewTurn(chain.User, s.label, reason)
	}
	s.userTurn.Take(b, reason)
	if t.First() == nil {
		t.AppendText(s.note, "only "+what+" was there; say where it went")
	}
}

func (s *resultImages) End() error { return end(s.next, &s.userTurn) }
