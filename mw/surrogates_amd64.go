//go:build !purego

package mw

// skipInnocent returns how many leading bytes certainly start no surrogate escape.
//
//go:noescape
func skipInnocent(body []byte) int
