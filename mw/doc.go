// Package mw holds the rules, one in each file. A rule works on turns, so it
// serves every format; one that only a single API needs is in a package below.
//
// Rules know no provider. They take what differs between providers, and every
// text that they write, as parameters, which package provider fills in from its
// table. Each is deterministic, and changes nothing on a second run.
package mw

// Constructors whose closures run on every turn are marked go:noinline. When the
// compiler inlines one it copies the closure and inlines nothing into the copy,
// where each loop over blocks would then allocate.
