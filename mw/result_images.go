package mw

import "github.com/turnwash/turnwash/chain"

// ResultImages moves the images of results and assistant turns into a user turn,
// for targets that take images from the user only. That turn follows the last
// result of the run, and opens with the label. A turn left empty gets the note.
func ResultImages(label, note string) chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &resultImages{next: next, label: label, note: note} }
}

type resultImages struct {
	next        chain.Stage
	label, note string
	carrier     *chain.Turn
}

func (s *resultImages) ServeTurn(t *chain.Turn) error {
	const reason = "only the user may send an image; move it to a user turn"
	if t.Role() != chain.Result {
		if err := pass(s.next, &s.carrier); err != nil {
			return err
		}
	}
	if t.Role()&(chain.Result|chain.Assistant) != 0 && t.Has(chain.Image) {
		if s.carrier == nil {
			s.carrier = t.Transcript().NewTurn(chain.User, s.label, reason)
		}
		for b := range t.Blocks() {
			if b.Kind() == chain.Image {
				s.carrier.Take(b, reason)
			}
		}
		if t.First() == nil {
			t.AppendText(s.note, "only an image was there; say where it went")
		}
	}
	return s.next.ServeTurn(t)
}

func (s *resultImages) End() error { return end(s.next, &s.carrier) }
