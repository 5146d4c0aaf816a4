package mw

import (
	"strconv"
	"strings"
)

// statedSizes is the pairs of numbers in a text that may be an image's size. Each pair has the larger first.
type statedSizes map[[2]int]bool

// collect adds each two numbers that follow each other closely, whatever stands between them:
// "2000x1333", "2000 × 1333 px" or "width: 2000, height: 1333".
func (s statedSizes) collect(text string) {
	const (
		digits     = "0123456789"
		longestGap = 24
		// A text with more pairs than this is a table of numbers, and must not fill the memory.
		mostPairs = 1 << 16
	)
	previous := 0
	for len(s) < mostPairs {
		gap := strings.IndexAny(text, digits)
		if gap < 0 {
			return
		}
		rest := strings.TrimLeft(text[gap:], digits)
		n, _ := strconv.Atoi(text[gap : len(text)-len(rest)]) // a number that overflows matches no image
		if previous > 0 && n > 0 && gap <= longestGap {
			s[[2]int{max(previous, n), min(previous, n)}] = true
		}
		previous, text = n, rest
	}
}

// has allows the shorter side to be a pixel off, since an agent and its image library may round it differently.
func (s statedSizes) has(width, height int) bool {
	long, short := max(width, height), min(width, height)
	return s[[2]int{long, short}] || s[[2]int{long, short - 1}] || s[[2]int{long, short + 1}]
}
