//go:build !purego

package mw

import "golang.org/x/sys/cpu"

// skipToSurrogate returns how many leading bytes certainly start no surrogate, escaped or raw.
func skipToSurrogate(body []byte) int {
	if cpu.X86.HasAVX2 {
		return skipToSurrogateAVX2(body)
	}
	return skipToSurrogatePortable(body)
}

//go:noescape
func skipToSurrogateAVX2(body []byte) int
