// Package peers benchmarks turnwash beside other Go libraries that do a part of
// its job. It is a module of its own, so that they stay out of turnwash's go.mod.
package peers
