//go:build !purego

package mw

import "golang.org/x/sys/cpu"

// skipToSurrogate returns a number of leading bytes in which no surrogate starts, escaped or raw. It
// is in assembly because it reads every byte of every request.
func skipToSurrogate(body []byte) int {
	if cpu.X86.HasAVX2 {
		return skipToSurrogateAVX2(body)
	}
	return skipToSurrogatePortable(body)
}

//go:noescape
func skipToSurrogateAVX2(body []byte) int
