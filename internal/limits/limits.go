// Package limits bounds what an input becomes, which can be far more than its bytes. The
// largest request that a provider is known to take has 100,000 messages.
package limits

const (
	// Values is how many JSON values of a request, or of a line of a session, are
	// indexed. Those inside arguments, results and tools are not.
	Values = 2_500_000
	// Turns is how many messages and results a request may have.
	Turns = 250_000
	// Blocks is how many blocks it may have.
	Blocks = 400_000
	// Changes is how many changes the rules may make to a request. An insertion
	// counts as four.
	Changes = 300_000
	// Growth is how many bytes the rules may write to a request, besides thrice its size.
	Growth = 64 << 20
)

// BatchEntries bounds the requests of a batch that is one document.
const BatchEntries = 250_000
