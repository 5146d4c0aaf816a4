//go:build !purego

package mw

import "golang.org/x/sys/cpu"

// skipToSurrogate returns a number of leading bytes in which no surrogate starts, escaped or raw. It
// reads every byte of every request: without the assembly, a clean request takes a quarter longer, and
// one with long results twice as long.
func skipToSurrogate(body []byte) int {
	if cpu.X86.HasAVX2 {
		return skipToSurrogateAVX2(body)
	}
	return skipToSurrogatePortable(body)
}

//go:noescape
func skipToSurrogateAVX2(body []byte) int
