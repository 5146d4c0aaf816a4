//go:build !amd64 || purego

package span

var hasVectors = false

func scanWhole([]byte, int, int, []node) int { return declined }

func soundRun(_ []byte, i int) int { return i }
