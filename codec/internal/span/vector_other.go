//go:build !amd64 || purego

package span

func nextQuote([]byte, int) (at int, plain bool) { return -1, false }

func soundRun(_ []byte, i int) int { return i }
