package provider

import "github.com/turnwash/turnwash/provider/internal/policy"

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
	return func(c *config) { c.Budget = c.Budget.Within(policy.Budget(b)) }
}
