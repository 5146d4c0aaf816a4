//go:build !purego

package span

import "golang.org/x/sys/cpu"

// hasVectors says whether the functions below may be called.
var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// scanVector is the assembly version of scanner.container, except that it descends into every
// container. The last element of nodes is the root, which starts at src[start]. The function
// appends the other nodes within the slice's capacity, and returns the new length. It returns
// noRoom if the capacity is too small, and declined if the JSON is malformed or unusual.
//
// The caller must ensure that src[end-1] is a closing bracket. The loops over white space and
// digits have no bounds check, and rely on stopping at that bracket.
//
//go:noescape
func scanVector(src []byte, start, end int, nodes []node) int

// validRun returns the index of the first byte from i on that needs a closer look: a control
// character, or a backslash before anything but n, t, r or a quote. It may also stop early, once
// fewer than 33 bytes remain.
//
//go:noescape
func validRun(src []byte, i int) int
