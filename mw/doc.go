// Package mw holds the rules, one in each file. A rule works on turns, so it serves
// every format. Rules that only one API needs are in the packages below this one.
//
// Rules know no provider. Whatever differs between providers is a parameter that package
// provider fills in from its table, as are the [Placeholders] that a rule writes. Each rule
// is deterministic, and changes nothing when it runs on its own output.
package mw

// A note for authors: put a loop over t.Blocks() in a named function, not in a closure of
// the rule's constructor. If the compiler inlines the constructor, it does not inline the
// iterator into the closure, and the loop then allocates on every turn.
