package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLoggedChangesAreBoundedAndKeepWhatRecurs(t *testing.T) {
	const recurring, once = 0, 1
	var logged loggedChanges
	logged.add(recurring)
	for key := uint64(once); key < 4*generationSize; key++ {
		if logged.add(key); key%1000 == 0 {
			assert.False(t, logged.add(recurring))
		}
	}
	assert.LessOrEqual(t, len(logged.recent)+len(logged.older), 2*generationSize)
	assert.True(t, logged.add(once))
}
