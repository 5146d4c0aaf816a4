package provider_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// These tests are about what recovery may conclude from a refusal.

func eachDialect(t *testing.T, check func(t *testing.T, d dialect)) {
	t.Helper()
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, d)
		})
	}
}

// talk adds exchanges in which the user says some 3,000 bytes.
func (c *conversation) talk(exchanges int) *conversation {
	for range exchanges {
		question := fmt.Sprint("question", c.tag, len(c.said), strings.Repeat(" and so on", 300))
		c.said = append(c.said, question)
		c.messages = append(c.messages, fmt.Sprintf(c.reply, "Go on."), fmt.Sprintf(c.question, question, ""))
	}
	return c
}

func TestAnErrorThatPassesTeachesNothingWhateverItSays(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		for _, passing := range []voice{
			{500, `{"error":{"message":"Timeout while executing the request"}}`}, {400, `{"error":{"message":"context deadline exceeded"}}`},
			{502, `{"error":{"message":"Image input is not available right now, please try again."}}`},
		} {
			u := inTurn(passing)
			transport := provider.NewTransport(u, provider.WithFit())
			for _, number := range []int{1, 1, 2} {
				body := newConversation(d, number).talk(12).String()
				u.exchange(t, transport, d.url, body)
				assert.Equal(t, []string{body}, slices.Compact(u.got), passing)
			}
		}
	})
}

func TestAFaultOfAMomentCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, end := newConversation(dialects["anthropic"], 1), time.Now().Add(200*time.Millisecond)
		u := &upstream{answer: func(string) voice {
			if time.Now().Before(end) {
				return mute
			}
			return acceptance
		}}
		transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
			resp, err := u.RoundTrip(req)
			resp.Header = nil // the transport chooses its own pause
			return resp, err
		}), provider.WithRecovery())
		assert.Equal(t, c.String(), u.mustPass(t, transport, c, 2, "the turn that meets the fault"))
	})
}

func TestOnceTheUpstreamIsWellTheConversationGoesOutWhole(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		for _, refusals := range []int{1, 4, 7, 10} {
			c, u := newConversation(d, 1), inTurn(slices.Repeat([]voice{mute}, refusals)...)
			transport := provider.NewTransport(u, provider.WithRecovery())
			u.exchange(t, transport, c.url, c.String())
			*u = *inTurn()
			c.grow("")
			assert.Equal(t, c.String(), u.mustPass(t, transport, c, 1, "the next turn"), "after %d refusals", refusals)
		}
	})
}

func TestALimitThatOneConversationMeetsCostsAnotherNothing(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		for _, says := range []voice{
			{400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`},
			{400, `{"error":{"message":"This model does not support image input."}}`}, {413, "Payload Too Large"},
		} {
			refused, other := newConversation(d, 1).talk(12), newConversation(d, 2).talk(12)
			u := refusing(says, refused.String())
			transport := provider.NewTransport(u, provider.WithFit())
			u.mustPass(t, transport, refused, 16, says.body)
			assert.Equal(t, other.String(), u.mustPass(t, transport, other, 1, "a sound conversation"), says)
		}
	})
}

func TestSiblingsDoNotShareALesson(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		opening := newConversation(d, 9)
		sound := opening.fork(3)
		u := &upstream{answer: func(body string) voice {
			if strings.Contains(body, ".pdf") && !strings.Contains(body, sound.tag) {
				return mute
			}
			return acceptance
		}}
		transport := provider.NewTransport(u, provider.WithRecovery())
		for number := range 2 {
			u.mustPass(t, transport, opening.fork(number), 16, "a refused sibling")
		}
		assert.Empty(t, opening.lostIn(u.mustPass(t, transport, sound, 1, "a sound sibling")))
	})
}

func TestAHopelessConversationDoesNotCostItsSiblingACure(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		opening := newConversation(d, 9)
		hopeless := opening.fork(1)
		u := refusing(mute, hopeless.tag, ".pdf")
		transport := provider.NewTransport(u, provider.WithRecovery())
		assert.Equal(t, mute, u.exchange(t, transport, d.url, hopeless.String()))
		u.mustPass(t, transport, opening.fork(2), 16, "the sibling")
	})
}

func TestALimitThatIsNeverNamedIsFoundOnlyWithFit(t *testing.T) {
	const limit = 60_000
	eachDialect(t, func(t *testing.T, d dialect) {
		c := newConversation(d, 1).talk(28)
		u := &upstream{answer: func(body string) voice {
			if len(body) > limit {
				return mute
			}
			return acceptance
		}}
		assert.Equal(t, mute, u.exchange(t, provider.NewTransport(u, provider.WithRecovery()), c.url, c.String()))

		transport := provider.NewTransport(u, provider.WithFit())
		accepted := u.mustPass(t, transport, c, 16, "the first turn")
		assert.GreaterOrEqual(t, len(accepted), limit/2, "too much is cut")
		assert.Equal(t, strings.Count(c.body, "Be brief."), strings.Count(accepted, "Be brief."))
		assertInOrder(t, accepted, c.said[len(c.said)-3:]...)
		for _, attempts := range []int{2, 1} {
			c.messages = append(c.messages, fmt.Sprintf(c.reply, "Done."), fmt.Sprintf(c.question, "Thanks.", ""))
			u.mustPass(t, transport, c, attempts, "a later turn")
		}
	})
}

func TestAResultInAnotherAPIsFormAnswersItsCall(t *testing.T) {
	const calls = `{"role":"assistant","tool_calls":[{"function":{"name":"refund","arguments":{}}},{"function":{"name":"email","arguments":{}}}]}`
	got, _, err := provider.Sanitize(t.Context(), nil, []byte(`[`+calls+`,{"role":"tool","name":"email","content":"sent"}]`),
		provider.Target{API: provider.OllamaChat})
	require.NoError(t, err)
	assert.Regexp(t, `"tool_name":"refund","content":"No result[^}]*},{"role":"tool","name":"email","content":"sent"}`, string(got))

	const call = `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"pay","arguments":"{}"}}]}`
	const result = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"paid"}]}`
	got, _, err = provider.Sanitize(t.Context(), nil, []byte(`[`+call+`,`+result+`]`), provider.Target{API: provider.ChatCompletions})
	require.NoError(t, err)
	assert.JSONEq(t, `[`+call+`,{"role":"tool","tool_call_id":"a","content":"paid"}]`, string(got))
}
