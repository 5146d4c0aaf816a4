//go:build !amd64 || purego

package span

// wellFormedPrefix vouches for nothing, which leaves strings to skipString.
func wellFormedPrefix([]byte) int { return 0 }
