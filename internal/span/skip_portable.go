//go:build !arm64 || go1.28 || purego

package span

// fastSkip always fails, and the caller then uses skipValue. On amd64 the vector scanner does nearly all the
// work, and sonic's decoder would link a just-in-time compiler. Elsewhere sonic has no SIMD code.
func fastSkip([]byte, int) int { return -1 }
