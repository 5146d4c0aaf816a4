//go:build !purego

package span

import "golang.org/x/sys/cpu"

// hasVectors says whether the functions below may be called.
var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// scanWhole is the twin of scanner.container that descends everywhere. It fills the capacity
// of nodes, the last of which is the root at src[start], and returns their new length. That
// is noRoom if they are too few, and declined for whatever is malformed or unusual.
//
// It relies on src[end-1] being a closing bracket, at which every other token ends.
//
//go:noescape
func scanWhole(src []byte, start, end int, nodes []node) int

// soundRun returns the index of the first control character from i on, or backslash before
// anything but n, t, r or a quote. It may stop short, near the end.
//
//go:noescape
func soundRun(src []byte, i int) int
