//go:build !purego

package span

// wellFormedPrefix returns how many leading bytes certainly hold no control character,
// and no backslash but before one of n, t, r, a quote or another backslash.
//
//go:noescape
func wellFormedPrefix(src []byte) int
