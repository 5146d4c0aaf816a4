//go:build !purego

package span

import "golang.org/x/sys/cpu"

// hasAVX2 is for the functions below, which do nothing without it.
var hasAVX2 = cpu.X86.HasAVX2

// nextQuote returns the index of the first quote from i on that does not follow exactly one
// backslash, or -1 if it gets near the end first. It needs i to be at least 2. If plain is
// set, no backslash lies before the quote.
//
//go:noescape
func nextQuote(src []byte, i int) (at int, plain bool)

// soundRun returns the index of the first control character from i on, or backslash before
// anything but n, t, r or a quote. It may stop short, near the end.
//
//go:noescape
func soundRun(src []byte, i int) int
