// Package lazyregexp compiles regular expressions on first use. The provider packages have about two
// hundred, and most programs need only a few, so compiling them all would slow down every start.
package lazyregexp

import (
	"regexp"
	"sync"
)

// A Regexp is the source of a regular expression. It is a string, so that tables can hold it as a plain
// literal. It must never come from a request, because compiled expressions are kept for ever.
type Regexp string

var (
	mu       sync.RWMutex
	compiled = make(map[Regexp]*regexp.Regexp)
)

// Compiled returns the compiled expression. It panics if r is not valid.
func (r Regexp) Compiled() *regexp.Regexp {
	mu.RLock()
	re := compiled[r]
	mu.RUnlock()
	if re == nil {
		re = regexp.MustCompile(string(r))
		mu.Lock()
		defer mu.Unlock()
		compiled[r] = re
	}
	return re
}

// Match reports whether b contains a match of r.
func (r Regexp) Match(b []byte) bool { return r.Compiled().Match(b) }

// MatchString reports whether s contains a match of r.
func (r Regexp) MatchString(s string) bool { return r.Compiled().MatchString(s) }
