//go:build !amd64 || purego

package mw

func skipToSurrogate(body []byte) int { return skipToSurrogatePortable(body) }
