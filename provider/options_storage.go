package provider

// ForStorage keeps only the changes that are right for any provider, so that the output of
// [Sanitize] can be saved in place of its input. A call without a result gets an error result, a
// misplaced result moves back, an exact duplicate is dropped, and half a surrogate pair is replaced.
// No other turn is added or merged, no id is rewritten, and no image is shrunk. Budgets and [Always]
// are ignored.
//
// The target may still refuse the output, so send it through a transport as before. Use it
// when no tool is running, since a call at the end of the history counts as having lost its result.
func ForStorage() Option { return func(c *config) { c.forStorage = true } }
