package frameworktest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func TestLostResultIsRefusedWithoutTurnwash(t *testing.T) {
	eachClient(t, func(t *testing.T, c client, fake *providertest.Server, s setup) {
		_, err := c.send(t.Context(), s)
		require.Error(t, err)
		require.Len(t, fake.Requests(), 1)
		var refusal *providertest.Refusal
		require.ErrorAs(t, lastRequest(t, fake).Err, &refusal)
		assert.Equal(t, c.constraint, refusal.Constraint)
	})
}

func TestLostResultIsRepairedAndCredentialsAreKept(t *testing.T) {
	eachClient(t, func(t *testing.T, c client, fake *providertest.Server, s setup) {
		reply, err := c.send(t.Context(), s.withTurnwash())
		require.NoError(t, err)
		assert.Equal(t, providertest.Reply, reply)
		require.Len(t, fake.Requests(), 1)
		request := lastRequest(t, fake)
		assert.Contains(t, request.Header.Get(c.authHeader), dummyKey)
		for _, kept := range []string{question, toolName, followUp} {
			assert.Contains(t, string(request.Body), kept)
		}
	})
}

// A hook finds the caller's span only if the framework hands the context down.
func TestHooksGetTheCallersContext(t *testing.T) {
	type key struct{}
	eachClient(t, func(t *testing.T, c client, _ *providertest.Server, s setup) {
		var seen any
		s = s.withTurnwash(provider.OnReport(func(ctx context.Context, _ provider.Report) { seen = ctx.Value(key{}) }))
		_, err := c.send(context.WithValue(t.Context(), key{}, c.name), s)
		require.NoError(t, err)
		assert.Equal(t, c.name, seen)
	})
}
