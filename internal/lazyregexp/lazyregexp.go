// Package lazyregexp compiles regular expressions on first use. Most programs need only a few of them,
// so compiling them all would slow down every start.
package lazyregexp

import (
	"regexp"
	"sync"
)

// A Regexp is the source of a regular expression. It is a string, so that tables can hold it as a plain
// literal. It must never come from a request, because compiled expressions are kept for ever.
type Regexp string

var compiled sync.Map // of *regexp.Regexp, by Regexp

// Compiled returns the compiled expression. It panics if r is not valid.
func (r Regexp) Compiled() *regexp.Regexp {
	re, ok := compiled.Load(r)
	if !ok {
		re, _ = compiled.LoadOrStore(r, regexp.MustCompile(string(r)))
	}
	return re.(*regexp.Regexp)
}

// Match reports whether b contains a match of r.
func (r Regexp) Match(b []byte) bool { return r.Compiled().Match(b) }

// MatchString reports whether s contains a match of r.
func (r Regexp) MatchString(s string) bool { return r.Compiled().MatchString(s) }

// Replace is [regexp.Regexp.ReplaceAllString].
func (r Regexp) Replace(s, with string) string { return r.Compiled().ReplaceAllString(s, with) }
