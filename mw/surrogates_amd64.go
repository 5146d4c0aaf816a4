//go:build !purego

package mw

// skipToSurrogate returns how many leading bytes certainly start no surrogate escape.
//
//go:noescape
func skipToSurrogate(body []byte) int
