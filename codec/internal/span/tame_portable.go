//go:build !amd64 || purego

package span

// skipTame vouches for nothing, which leaves strings to skipString.
func skipTame([]byte) int { return 0 }
