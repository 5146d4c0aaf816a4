package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheVersionNamesItsCommitOnce(t *testing.T) {
	const commit = "0123456789abcdef"
	assert.Equal(t, "v1.2.3+0123456789ab", withCommit("v1.2.3", commit))
	assert.Equal(t, "v1.2.3+dirty.0123456789ab", withCommit("v1.2.3+dirty", commit))
	assert.Equal(t, "v0.0.0-20260101000000-0123456789ab", withCommit("v0.0.0-20260101000000-0123456789ab", commit))
	assert.Equal(t, "v1.2.3", withCommit("v1.2.3", ""))
}
