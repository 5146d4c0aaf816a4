package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/provider"
)

// misspelling returns a warning if --provider looks like a typo for a known provider, and otherwise "".
// An unknown provider is not an error: it gets the rules of its API.
func (f *targetFlags) misspelling() string {
	name := strings.ToLower(strings.TrimSpace(f.stated.Provider))
	meant, distance := nearest(name, provider.Names())
	if distance == 0 || distance > len(name)/3 {
		return ""
	}
	const format = "the provider %q is not known, and gets only the rules of its API; did you mean %s?"
	return fmt.Sprintf(format, name, meant)
}

// unknownName returns an error that suggests the nearest known name. It quotes the unknown text only
// if that looks like a name, since a typo in a file can put a URL with an API key in a name's place.
func unknownName(kind, name string, known []string) error {
	plainName := regexp.MustCompile(`^[\pL\pN_ .-]{0,40}$`)
	if !plainName.MatchString(name) {
		return fmt.Errorf("there is no such %s; the names are %s", kind, strings.Join(known, ", "))
	}
	meant, _ := nearest(strings.ToLower(name), known)
	return fmt.Errorf("there is no %s %q; the nearest is %s", kind, name, meant)
}

// nearest returns the known name with the smallest edit distance to name, and that distance.
func nearest(name string, known []string) (meant string, distance int) {
	meant = slices.MinFunc(known, func(a, b string) int { return editDistance(name, a) - editDistance(name, b) })
	return meant, editDistance(name, meant)
}

// editDistance returns the Levenshtein distance, except that swapping two adjacent bytes is one edit.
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
