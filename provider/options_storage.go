package provider

// ForStorage keeps only the changes that are right for any provider, so that the output of
// [Sanitize] can be saved in place of its input. A lost call gets an error result, a displaced
// result moves back, an exact duplicate goes, and half a surrogate pair is replaced. No turn is
// merged or made up, no id is rewritten, no image is shrunk, and budgets and [Always] are ignored.
//
// The target may still refuse the output, so send it through a transport as before. Use it
// when no tool is running, since a call at the end of the history counts as lost.
func ForStorage() Option { return func(c *config) { c.Stored = true } }
