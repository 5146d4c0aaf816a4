//go:build !purego

package span

// skipTame returns how many leading bytes certainly hold no control character,
// and no backslash but before one of n, t, r, a quote or another backslash.
//
//go:noescape
func skipTame(src []byte) int
