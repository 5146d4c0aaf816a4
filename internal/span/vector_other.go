//go:build !amd64 || purego

package span

var hasVectors = false

func scanVector([]byte, int, int, []node) int { return declined }

func validRun(_ []byte, i int) int { return i }
