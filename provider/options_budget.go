package provider

// A Budget limits a conversation up front. Its oldest parts make way for notes, on a
// grid that keeps the prompt cache alive; package budget has the rules. A limit of zero
// is none. The limits that a provider documents hold without any budget.
type Budget struct {
	// Bytes is the size of a request. Only media are cut for it.
	Bytes int
	// These are the most images, the most documents, and the most of both together.
	Images, Documents, Media int
	// KeepImages is how many of the latest images stay.
	KeepImages int
	// ResultBytes is the length past which a result is cut to its head and tail.
	ResultBytes int
	// Tokens is an estimate: one for every four bytes of text, and 1,600 for an image.
	Tokens int
}

// WithBudget keeps each transcript within a budget. Of several, the lowest limits hold.
func WithBudget(b Budget) Option {
	return func(c *config) { c.budget = c.budget.within(b) }
}

// within returns a budget that has the lower of each pair of limits.
func (b Budget) within(other Budget) Budget {
	return Budget{
		Bytes: lowest(b.Bytes, other.Bytes), Images: lowest(b.Images, other.Images),
		Documents: lowest(b.Documents, other.Documents), Media: lowest(b.Media, other.Media),
		KeepImages: lowest(b.KeepImages, other.KeepImages), ResultBytes: lowest(b.ResultBytes, other.ResultBytes),
		Tokens: lowest(b.Tokens, other.Tokens),
	}
}

// lowest returns the lower of two limits, where zero means no limit.
func lowest(a, b int) int {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

// exceededLimit returns the limit on the bytes of a request if size exceeds it, and else zero.
func (s settings) exceededLimit(t Target, size int) int {
	// No provider documents a lower limit than this, so most requests need no look at the catalog.
	const lowestDocumented = 4_000_000
	if size < lowest(lowestDocumented, s.budget.Bytes) {
		return 0
	}
	if limit := newBuilder(t, s).limits().Bytes; size > limit {
		return limit
	}
	return 0
}
