// Package limits bounds the work and memory that one input can cause. A limit on its size is not
// enough, because a few bytes such as "{}," can become a whole turn. For comparison, the largest
// request that a provider is known to accept has 100,000 messages.
package limits

const (
	// Values is how many JSON values a request, or a line of a session, may have. Values inside
	// arguments, results and tool definitions do not count.
	Values = 2_500_000
	// Turns is how many messages and results a request may have.
	Turns = 250_000
	// Blocks is how many blocks a request may have.
	Blocks = 400_000
	// Changes is how many changes the rules may make to a request. An insertion
	// counts as four.
	Changes = 300_000
	// Growth is how many bytes the rules may write to a request, on top of three times its size.
	Growth = 64 << 20
)

// BatchEntries is how many requests a batch may have if it is a single JSON document.
const BatchEntries = 250_000
