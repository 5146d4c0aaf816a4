package budget

import "github.com/turnwash/turnwash/chain"

// Media keeps a transcript to at most limit media of these kinds, [chain.Image] or
// [chain.File] or both. The oldest become notes. Files alone mean documents, and not
// sound or film.
func Media(kinds chain.Kind, limit int, cuts Cuts) chain.Middleware {
	count := func(b *chain.Block) int {
		if kinds == chain.File && b.IsRecording() {
			return 0
		}
		return 1
	}
	return oldestMedia(media{
		kinds: kinds, grid: gridFor(max(limit, 0)), weigh: count,
		reason: "the request has too many images or documents; replace an old one with a note",
	}, cuts)
}

// KeepImages keeps the last n images. The older ones become notes, a quarter of n at a
// time, so up to that many more may stay.
func KeepImages(n int, cuts Cuts) chain.Middleware {
	g := gridFor(max(n, 0))
	g.limit += g.step - 1
	return oldestMedia(media{
		kinds: chain.Image, grid: g, weigh: func(*chain.Block) int { return 1 },
		reason: "the image is not among the last; replace it with a note",
	}, cuts)
}

// Bytes keeps a request to at most limit bytes by making notes of its oldest media. It
// cuts no text, so it may not succeed. It belongs after the rule that shrinks images.
func Bytes(limit int, cuts Cuts) chain.Middleware {
	noteSize := len(chain.Quote(cuts.withDefaults().Medium)) + len(`{"type":"input_text","text":}`)
	return oldestMedia(media{
		kinds: chain.Image | chain.File, grid: gridFor(limit), inBytes: true,
		weigh:  func(b *chain.Block) int { return b.Size() - noteSize },
		reason: "the request is too large; replace an old image or document with a note",
	}, cuts)
}

func oldestMedia(settings media, cuts Cuts) chain.Middleware {
	settings.Cuts = cuts.withDefaults()
	return func(next chain.Stage) chain.Stage {
		m := settings
		return &twoPasses{planner: &m, next: next, unsign: cuts.Unsign}
	}
}

type media struct {
	Cuts
	grid
	kinds   chain.Kind
	weigh   func(*chain.Block) int // what a note in its place saves
	inBytes bool
	reason  string

	sizes   []int // of each turn
	weights []int // of each medium
	counts  []int // of the media up to and in each turn
	left    int   // how many media are still to go
}

// each leaves out a document that is made of media, since those count themselves.
func (m *media) each(t *chain.Turn, visit func(b *chain.Block, weight int)) {
	for b := range t.AllBlocks() {
		if b.Kind()&m.kinds == 0 || !b.IsMedium() || b.Inner() != nil && m.kinds&chain.Image != 0 {
			continue
		}
		if weight := m.weigh(b); weight > 0 {
			visit(b, weight)
		}
	}
}

func (m *media) measure(t *chain.Turn) {
	size := 0
	m.each(t, func(_ *chain.Block, weight int) {
		m.weights, size = append(m.weights, weight), size+weight
	})
	if m.inBytes {
		size = t.Size()
		if t.Placed() {
			size += newMessageSize
		}
	}
	m.sizes, m.counts = append(m.sizes, size), append(m.counts, len(m.weights))
}

// newMessageSize is more than any format puts around the blocks of a turn.
const newMessageSize = 256

func (m *media) plan(tr *chain.Transcript) (before int) {
	fixed := 0
	if m.inBytes {
		outside, framing := tr.Overhead()
		fixed = outside + framing
	}
	goal, before := m.anchor(fixed, m.sizes)
	if goal == 0 {
		return 0
	}
	excess, all := fixed+sum(m.sizes)-m.limit, sum(m.weights)
	saved := 0
	for ; m.left < len(m.weights) && saved < goal; m.left++ {
		// The newest that there was stays, unless only its going helps.
		if m.left >= m.counts[before-1]-1 && (saved >= excess || all < excess) {
			break
		}
		saved += m.weights[m.left]
	}
	for m.counts[before-1] < m.left {
		before++
	}
	return before
}

func (m *media) cut(_ int, t *chain.Turn) (changed bool) {
	m.each(t, func(b *chain.Block, _ int) {
		if m.left > 0 {
			m.replaceMedium(b, m.reason)
			m.left, changed = m.left-1, true
		}
	})
	return changed
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}
