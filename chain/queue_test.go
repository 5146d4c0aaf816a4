package chain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
)

func TestQueueKeepsOrder(t *testing.T) {
	turns, changes, err := stream(t, chain.New(holder(chain.AnyRole, nil)))
	require.NoError(t, err)
	assert.Equal(t, []string{"user: text(q)", "assistant: text(r)"}, turns)
	assert.Empty(t, changes)
}

func TestQueueFlushSkipsDroppedTurns(t *testing.T) {
	turns, changes, err := stream(t, chain.New(holder(chain.AnyRole, func(turn *chain.Turn) {
		if turn.Role() == chain.User {
			turn.Drop("unwanted; drop it")
		}
	})))
	require.NoError(t, err)
	assert.Equal(t, []string{"assistant: text(r)"}, turns)
	assert.Equal(t, []string{"holder drop message 0"}, changes)
}
