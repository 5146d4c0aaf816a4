//go:build !(amd64 || arm64) || go1.28 || purego

package span

// fastSkip always fails on platforms where sonic has no SIMD code. The caller then uses skipValue.
func fastSkip([]byte, int) int { return -1 }
