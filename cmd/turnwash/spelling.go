package main

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/provider"
)

// misspelling returns a warning if the provider's name is nearly one that is known, or "".
// Any other name is fine: it gets the rules of its API.
func (f *targetFlags) misspelling() string {
	name, nearest := strings.ToLower(strings.TrimSpace(f.stated.Provider)), ""
	least := len(name)/3 + 1
	for _, known := range provider.Names() {
		if distance := editDistance(name, known); distance < least {
			nearest, least = known, distance
		}
	}
	if nearest == "" || least == 0 {
		return ""
	}
	return fmt.Sprintf("the provider %q is not known, and gets only the rules of its API; did you mean %s?", name, nearest)
}

// editDistance counts a swap of neighbours as one edit.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
