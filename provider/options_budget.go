package provider

// A Budget limits the size of a conversation before it is sent. The oldest parts are replaced by short
// notes. Cuts are made at fixed points, so that later turns start with the same bytes and the provider's
// prompt cache stays valid; see package budget. A limit of zero means no limit. The limits that a provider
// documents apply even without a budget.
type Budget struct {
	// Bytes limits the size of a request. Only images and documents are removed to meet it.
	Bytes int
	// These limit the number of images, of documents, and of both together.
	Images, Documents, Media int
	// KeepImages is how many of the latest images stay.
	KeepImages int
	// ResultBytes is the length past which a result is cut to its head and tail.
	ResultBytes int
	// Tokens limits the estimated tokens: one for every four bytes of text, and 1,600 for an image.
	Tokens int
}

// WithBudget keeps each transcript within a budget. If it is given several times, the lowest limits apply.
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
	if limit := lowest(s.cached(t).Limits.Bytes, s.budget.Bytes); size > limit {
		return limit
	}
	return 0
}
