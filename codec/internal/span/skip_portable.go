//go:build !(amd64 || arm64) || go1.28 || purego

package span

// fastSkip declines where sonic has no SIMD skipper, which leaves the work to
// skipValue.
func fastSkip([]byte, int) int { return -1 }
