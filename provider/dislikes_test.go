package provider_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

// eachDislike runs a check for each dislike, in each dialect that gives cause for it. The checks take turns
// at the voices.
func eachDislike(t *testing.T, check func(t *testing.T, api dialect, d dislike, speaks voice)) {
	t.Helper()
	count := 0
	run := func(name string, api dialect, d dislike) {
		if c := newConversation(api, 1); d.refuses(c, c.String()) {
			speaks := voices[count%len(voices)]
			count++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				check(t, api, d, speaks)
			})
		}
	}
	for _, api := range dialectNames {
		for _, name := range slices.Sorted(maps.Keys(dislikes)) {
			run(api+"/"+name, dialects[api], dislikes[name])
		}
	}
	run("chat/replies as lists", dialects["chat"], anyOf(`"role":"assistant","content":\[`))
	run("chat/a system role and images", dialects["chat"], dislikes["a system role"].and(dislikes["all images"]))
	withIDs := dialects["responses"]
	withIDs.loop = strings.Replace(withIDs.loop, `"reasoning",`, `"reasoning","id":"rs_%[1]s",`, 1)
	withIDs.loop = strings.Replace(withIDs.loop, `"function_call",`, `"function_call","id":"fc_%[1]s",`, 1)
	run("responses/item ids", withIDs, anyOf(`"id":"(rs|fc)_`, reasoning))
}

// mustPass sends a conversation, and returns the form in which it was accepted.
func (u *upstream) mustPass(t *testing.T, transport http.RoundTripper, c *conversation, attempts int, turn string) string {
	t.Helper()
	require.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()), turn)
	require.LessOrEqual(t, len(u.got), attempts, "attempts of %s", turn)
	require.NoError(t, providertest.Check(c.url, []byte(u.accepted())), turn)
	return u.accepted()
}

func TestEveryDislikeIsMended(t *testing.T) {
	t.Parallel()
	eachDislike(t, func(t *testing.T, api dialect, d dislike, goesOn voice) {
		for _, speaks := range voices {
			c := newConversation(api, 1)
			u := d.upstreamFor(c, speaks)
			transport := provider.NewTransport(u, provider.WithRecovery())
			accepted := u.mustPass(t, transport, c, 14, "the first turn")
			assert.Subset(t, d.costs, c.lostIn(accepted), "lost without need, after %v", speaks)
			if speaks == goesOn {
				d.checkLaterTurns(t, u, transport, c)
			}
		}
	})
}

// checkLaterTurns goes on with a conversation that has just been mended, and then starts another.
func (d dislike) checkLaterTurns(t *testing.T, u *upstream, transport http.RoundTripper, c *conversation) {
	t.Helper()
	secondTurn, thirdTurn := 2, 1
	if d.lasting {
		secondTurn = 6
	}
	if d.limit {
		thirdTurn = 5
	}
	c.grow("")
	second := u.mustPass(t, transport, c, secondTurn, "the second turn")
	for name, latest := range map[string]string{latestImage: c.image[3], reasoning: "SIGN" + c.round(3)} {
		if !d.lasting || !slices.Contains(d.costs, name) {
			assert.Contains(t, second, latest, "the second turn loses %s of its own", name)
		}
	}
	c.grow("")
	third := u.mustPass(t, transport, c, thirdTurn, "the third turn")
	assert.NotContains(t, c.lostIn(third), words)
	if !d.limit {
		assertSamePrefix(t, second, third)
	}

	*c = *newConversation(c.dialect, 2)
	if d.lasting {
		u.mustPass(t, transport, c, 5, "another conversation with the same fault")
	} else {
		*u = *inTurn()
		assert.Equal(t, c.String(), u.mustPass(t, transport, c, 1, "a sound conversation"))
	}
}

func TestWithNoOptionWhatCostsNothingIsMended(t *testing.T) {
	t.Parallel()
	eachDislike(t, func(t *testing.T, api dialect, d dislike, speaks voice) {
		// Only WithRecovery looks inside a stream, and a signature that an error blames goes even without it.
		if speaks.status == http.StatusOK || strings.Contains(speaks.body, "signature") {
			speaks = mute
		}
		c := newConversation(api, 1)
		u := d.upstreamFor(c, speaks)
		answer := u.exchange(t, provider.NewTransport(u), c.url, c.String())
		assert.LessOrEqual(t, len(u.got), 8)
		for _, sent := range u.got {
			assert.Empty(t, c.lostIn(sent))
		}
		if d.costs == nil {
			assert.Equal(t, acceptance, answer)
		}
	})
}
