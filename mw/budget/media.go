package budget

import "github.com/turnwash/turnwash/chain"

// Media keeps a transcript to at most limit attachments of these kinds: [chain.Image], [chain.File] or
// both. It replaces the oldest with notes. If kinds is only chain.File, audio and video are not
// counted.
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

// KeepImages keeps the last n images, and replaces older ones with notes. It replaces them in batches
// of n/4, so up to n/4 more images may stay.
func KeepImages(n int, cuts Cuts) chain.Middleware {
	g := gridFor(max(n, 0))
	g.limit += g.step - 1
	return oldestMedia(media{
		kinds: chain.Image, grid: g, weigh: func(*chain.Block) int { return 1 },
		reason: "the image is not among the last; replace it with a note",
	}, cuts)
}

// Bytes keeps a request to at most limit bytes by replacing its oldest attachments with notes. It cuts
// no text, so the request may still be too large. The rule belongs after the rule that shrinks images.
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

// media is the planner that replaces the oldest attachments with notes.
type media struct {
	Cuts
	grid
	kinds   chain.Kind
	weigh   func(*chain.Block) int // how much is saved by replacing the attachment
	inBytes bool                   // the limit is on the size of the request, not on the number of attachments
	reason  string

	sizes   []int // of each turn
	weights []int // of each attachment
	counts  []int // for each turn, the number of attachments up to its end
	left    int   // how many attachments are still to be replaced
}

// each visits the attachments of t that count towards the limit. If images count, it skips a document
// that contains attachments, because it visits those instead.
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

// newMessageSize is an upper bound on the bytes that any format puts around the blocks of a turn.
const newMessageSize = 256

func (m *media) plan(outside, framing int) (before int) {
	fixed := 0
	if m.inBytes {
		fixed = outside + framing
	}
	goal, before := m.anchor(fixed, m.sizes)
	if goal == 0 {
		return 0
	}
	excess, all := fixed+sum(m.sizes)-m.limit, sum(m.weights)
	saved := 0
	for ; m.left < len(m.weights) && saved < goal; m.left++ {
		// Keep the attachment that was the newest when the cut was first needed, unless
		// replacing it is both necessary and enough to get within the limit.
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
			m.replaceAttachment(b, m.reason)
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
