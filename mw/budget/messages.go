package budget

import "github.com/turnwash/turnwash/chain"

// Messages keeps a request to at most limit messages or items, counted as they are in the input. It
// drops the oldest rounds, and protects the same turns as [Tokens].
func Messages(limit int, cuts Cuts) chain.Middleware {
	return func(next chain.Stage) chain.Stage {
		m := &messages{fit: fit{
			Cuts: cuts.withDefaults(), grid: gridFor(max(limit, 0)), noteSize: 1,
			reason: "the conversation has too many messages; leave out an old turn",
		}}
		return &twoPasses{planner: m, next: next, unsign: cuts.Unsign}
	}
}

// messages is a planner like fit, but the size of a turn is the number of wire messages that start in
// it.
type messages struct {
	fit
	seen int
}

func (m *messages) measure(t *chain.Turn) {
	before := m.seen
	m.seen = max(m.seen, int(t.Place().Message)+1)
	for b := range t.Blocks() {
		m.seen = max(m.seen, int(b.Place().Message)+1)
	}
	m.fit.measure(t)
	last := &m.turns[len(m.turns)-1]
	last.size, last.minSize, last.signed = m.seen-before, m.seen-before, 0
}

func (m *messages) plan(_, _ int) (before int) { return m.fit.plan(0, 0) }
