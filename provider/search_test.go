package provider_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

var mute = voice{400, "Bad Request"}

// refusing returns an upstream that answers with the given error whenever a body contains one of the texts.
func refusing(says voice, texts ...string) *upstream {
	return &upstream{answer: func(body string) voice {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(body, text) }) {
			return says
		}
		return acceptance
	}}
}

// inTurn returns an upstream that gives these answers, and then accepts.
func inTurn(answers ...voice) *upstream {
	return &upstream{answer: func(string) (v voice) {
		if len(answers) == 0 {
			return acceptance
		}
		v, answers = answers[0], answers[1:]
		return v
	}}
}

func (u *upstream) accepted() string { return u.got[len(u.got)-1] }

func TestASafetyStopIsNeverSentAgain(t *testing.T) {
	c := newConversation(dialects["responses"], 1)
	anything := provider.WithRemedy(provider.Remedy{Matches: func(int, []byte) bool { return true }, Rules: []chain.Rule{{
		Middleware: chain.EachText(chain.User, func(*chain.Turn, string) string { return "other" }, "any; reword it"),
	}}})
	for _, stop := range []voice{
		{400, `{"error":{"code":"bio_policy","message":"The image in input[5] is invalid."}}`},
		{403, `{"error":{"code":"misalignment_policy_violation","message":"The encrypted content could not be verified."}}`},
		{200, `{"status":"failed","error":{"code":"cyber_policy","message":"Invalid image."}}`},
	} {
		for before := range 3 { // the safety stop may also come in the middle of a search
			u := inTurn(append(slices.Repeat([]voice{mute}, before), stop)...)
			assert.Equal(t, stop, u.exchange(t, provider.NewTransport(u, provider.WithRecovery(), provider.WithFit(), anything), c.url, c.String()))
			assert.Len(t, u.got, before+1)
		}
	}
}

func TestOnlyOutputIsAcceptance(t *testing.T) {
	for _, other := range passingErrors[2:] {
		c, u := newConversation(dialects["chat"], 1), inTurn(mute, mute, other)
		transport := provider.NewTransport(u, provider.WithRecovery())
		assert.Equal(t, other, u.exchange(t, transport, c.url, c.String()), "the caller gets the answer that ended the search")
		assert.Len(t, u.got, 3)
		u.exchange(t, transport, c.url, c.String())
		assert.Equal(t, []string{c.String()}, u.got, "nothing was learned from %v", other)
	}
}

func TestAFailedConnectionEndsASearch(t *testing.T) {
	c, sent, broken := newConversation(dialects["chat"], 1), 0, errors.New("broken")
	transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
		if sent++; sent == 3 {
			return nil, errors.Join(broken, req.Body.Close())
		}
		return respond(mute.status, mute.body), req.Body.Close()
	}), provider.WithRecovery())
	resp, err := transport.RoundTrip(post(t, c.url, strings.NewReader(c.String()))) //nolint:bodyclose // there is no response
	require.ErrorIs(t, err, broken)
	assert.Nil(t, resp)
}

func TestLateOutputIsLearnedFrom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, u := newConversation(dialects["anthropic"], 1), refusing(mute, "trace")
		transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
			resp, err := u.RoundTrip(req)
			if resp.StatusCode == http.StatusOK {
				body, stream := io.Pipe()
				resp.Body = body
				go func() {
					_, _ = io.WriteString(stream, "data: {\"type\":\"message_start\"}\n\n")
					time.Sleep(time.Minute)
					_, _ = io.WriteString(stream, "data: {\"type\":\"content_block_start\"}\n\n")
					_ = stream.Close()
				}()
			}
			return resp, err
		}), provider.WithRecovery())
		u.exchange(t, transport, c.url, c.String())
		u.exchange(t, transport, c.url, c.String())
		assert.Len(t, u.got, 2)
	})
}

// attemptsByTurn sends a conversation again and again, with a further round each time.
func (u *upstream) attemptsByTurn(t *testing.T, transport http.RoundTripper, c *conversation, turns int) (attempts []int) {
	t.Helper()
	for turn := range turns {
		if turn > 0 {
			c.grow("")
		}
		require.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()))
		attempts = append(attempts, len(u.got))
	}
	return attempts
}

func TestALessonFollowsItsHistory(t *testing.T) {
	c := newConversation(dialects["anthropic"], 1)
	u := refusing(mute, c.image[2])
	transport := provider.NewTransport(u, provider.WithRecovery())
	assert.Equal(t, 2, u.attemptsByTurn(t, transport, c, 2)[1], "the suspected steps are the second attempt")

	const marker = `"cache_control":{"type":"ephemeral"}`
	for name, edit := range map[string]*strings.Replacer{
		"markers have moved":    strings.NewReplacer(`"type":"document",`, `"type":"document",`+marker+`,`, `"input":{}}`, `"input":{},`+marker+`}`),
		"text is a string":      strings.NewReplacer(`[{"type":"text","text":"Hello."}]`, `"Hello."`),
		"the prompt has a date": strings.NewReplacer("Be brief.", "It is Tuesday."),
	} {
		assert.Equal(t, acceptance, u.exchange(t, transport, c.url, edit.Replace(c.String())), name)
		assert.Len(t, u.got, 1, name)
		assert.Contains(t, u.accepted(), c.image[3], "a later image stays")
	}
	sibling := strings.Replace(c.String(), `"question`+c.round(3), `"other`, 1)
	u.exchange(t, transport, c.url, sibling)
	assert.Equal(t, sibling, u.got[0], "with another last turn it may be another conversation")
}

func TestASuspicionIsForgottenWhenTheNextTurnPasses(t *testing.T) {
	c, u := newConversation(dialects["anthropic"], 1), inTurn(slices.Repeat([]voice{mute}, 7)...)
	transport := provider.NewTransport(u, provider.WithRecovery())
	assert.Equal(t, []int{8, 1}, u.attemptsByTurn(t, transport, c, 2))
	assert.Equal(t, c.String(), u.accepted())

	*u = *inTurn(mute)
	c.grow("")
	u.exchange(t, transport, c.url, c.String())
	assert.Equal(t, []string{c.String(), c.String()}, u.got)
}

func TestResendingOneHistoryTeachesNoLesson(t *testing.T) {
	c, u := newConversation(dialects["anthropic"], 1), refusing(mute, "trace")
	transport := provider.NewTransport(u)
	for range 4 {
		u.exchange(t, transport, c.url, c.String())
	}
	assert.Len(t, u.got, 2)
}

func TestAnAgentThatRewritesItsLastTurnLearnsToo(t *testing.T) {
	c, u := newConversation(dialects["anthropic"], 1), refusing(mute, "trace")
	transport := provider.NewTransport(u)
	var attempts []int
	for range 5 {
		reminded := *c
		reminded.messages = append(slices.Clone(c.messages), fmt.Sprintf(c.question, "A reminder.", ""))
		u.exchange(t, transport, c.url, reminded.String())
		attempts = append(attempts, len(u.got))
		c.grow("")
	}
	assert.Equal(t, []int{3, 2, 2, 1, 1}, attempts)
}

func TestLaterBlocksGoOnlyOnceTheyTooAreRefused(t *testing.T) {
	c, u := newConversation(dialects["gemini"], 1), refusing(mute, "SIGN")
	assert.Equal(t, []int{3, 1, 1}, u.attemptsByTurn(t, provider.NewTransport(u, provider.WithRecovery()), c, 4)[1:])
}

func TestIsolatedRefusalsSpareLaterBlocks(t *testing.T) {
	c := newConversation(dialects["gemini"], 1)
	u := refusing(mute, "SIGN"+c.round(1), "SIGN"+c.round(4))
	u.attemptsByTurn(t, provider.NewTransport(u, provider.WithRecovery()), c, 5)
	assert.Contains(t, u.accepted(), "SIGN"+c.round(5))
}

func TestWithNoOptionNothingIsGivenUp(t *testing.T) {
	for _, d := range dialects {
		c, u := newConversation(d, 1), refusing(mute, "Hello.")
		assert.Equal(t, mute, u.exchange(t, provider.NewTransport(u), c.url, c.String()))
		assert.LessOrEqual(t, len(u.got), 8)
		for _, sent := range u.got {
			for _, kept := range slices.Concat(c.said, c.image) {
				assert.Contains(t, sent, kept)
			}
			for _, kept := range []string{"SIGN", ".pdf", `"system"`} {
				assert.Equal(t, strings.Count(c.String(), kept), strings.Count(sent, kept), kept)
			}
		}
	}
}

func TestWithNoOptionAStreamIsNotHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent, _ := io.Pipe()
		transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: silent}, req.Body.Close()
		}))
		began := time.Now()
		resp, err := transport.RoundTrip(post(t, chatURL, strings.NewReader(passwordChat)))
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		assert.Zero(t, time.Since(began))
	})
}

func TestTheRepeatWaitsAsTheSDKsDo(t *testing.T) {
	for wait, header := range map[time.Duration]http.Header{
		500 * time.Millisecond: {}, 2 * time.Second: {"Retry-After": {"2"}}, 0: {"X-Should-Retry": {"false"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, u, began := newConversation(dialects["chat"], 1), inTurn(mute), time.Now()
			transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
				resp, err := u.RoundTrip(req)
				resp.Header = header
				return resp, err
			}))
			assert.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()))
			assert.Equal(t, wait, time.Since(began))
		})
	}
}

func TestASearchGoesOnAfterARateLimit(t *testing.T) {
	c, limited := newConversation(dialects["anthropic"], 1), voice{429, "Slow down."}
	u := refusing(mute, ".pdf")
	dislike := u.answer
	u.answer = func(body string) voice {
		if len(u.got) > 5 {
			return limited
		}
		return dislike(body)
	}
	transport := provider.NewTransport(u, provider.WithRecovery())
	assert.Equal(t, limited, u.exchange(t, transport, c.url, c.String()))
	assert.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()))
}

func TestABare500IsARefusalFromTheThirdTime(t *testing.T) {
	c, u := newConversation(dialects["chat"], 1), refusing(voice{500, "Internal Server Error"}, "trace")
	transport := provider.NewTransport(u)
	for range 2 {
		u.exchange(t, transport, c.url, c.String())
		assert.Len(t, u.got, 1)
	}
	assert.Equal(t, []int{2, 2, 1}, u.attemptsByTurn(t, transport, c, 3))
}

func TestFailedSearchesPauseTheirScope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, u := dialects["anthropic"], refusing(mute, "Hello.")
		transport := provider.NewTransport(u, provider.WithRecovery())
		searches := func(number int, edit ...func(*http.Request) *http.Request) bool {
			u.exchange(t, transport, d.url, newConversation(d, number).String(), edit...)
			return len(u.got) > 1
		}
		assert.Equal(t, []bool{true, true, true, false}, []bool{searches(1), searches(2), searches(3), searches(4)})
		assert.True(t, searches(5, func(r *http.Request) *http.Request {
			return r.WithContext(provider.ContextWithTenant(r.Context(), "b"))
		}))

		*u = *refusing(voice{400, "messages.3.trace: Extra inputs are not permitted"}, "trace")
		assert.Equal(t, acceptance, u.exchange(t, transport, d.url, newConversation(d, 6).String()), "a step that the error names is still tried")
		*u = *refusing(mute, "Hello.")
		time.Sleep(11 * time.Minute)
		assert.True(t, searches(1))
	})
}

func TestASearchIsBounded(t *testing.T) {
	c := newConversation(dialects["chat"], 1)
	u := refusing(mute, "SIGN")
	assert.Equal(t, acceptance, u.exchange(t, provider.NewTransport(u, provider.WithRecovery()), "https://api.githubcopilot.com/chat/completions", c.String()))
	assert.Len(t, u.got, 4, "few attempts go straight to a combination")

	u = refusing(mute, "Hello.")
	u.exchange(t, provider.NewTransport(u, provider.WithRecovery()), "https://api.githubcopilot.com/chat/completions", c.String())
	assert.Len(t, u.got, 4)

	synctest.Test(t, func(t *testing.T) {
		u.answer = func(string) voice {
			time.Sleep(25 * time.Second)
			return mute
		}
		assert.Equal(t, mute, u.exchange(t, provider.NewTransport(u, provider.WithRecovery()), c.url, c.String()))
		assert.Len(t, u.got, 4)
	})
}

func TestEachFormHasItsOwnIdempotencyKey(t *testing.T) {
	c, u := newConversation(dialects["chat"], 1), refusing(mute, "trace")
	var keys []string
	transport := provider.NewTransport(sendFunc(func(req *http.Request) (*http.Response, error) {
		keys = append(keys, req.Header.Get("Idempotency-Key"))
		return u.RoundTrip(req)
	}), provider.WithRecovery())
	for range 2 {
		u.exchange(t, transport, c.url, c.String(), func(r *http.Request) *http.Request {
			r.Header.Set("Idempotency-Key", "k")
			return r
		})
	}
	require.Len(t, keys, 5)
	assert.Equal(t, "k", keys[0])
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(keys))), 3)
	assert.Equal(t, keys[2], keys[4], "a client that sends it again must not pay twice")
}

func TestReportsNameWhatWorked(t *testing.T) {
	var log strings.Builder
	var reports []provider.Report
	c := newConversation(dialects["anthropic"], 1)
	u, logTo := refusing(mute, ".pdf"), provider.LogTo(slog.New(slog.NewTextHandler(&log, nil)))
	transport := provider.NewTransport(u, provider.WithRecovery(), provider.OnRecovered(logTo), provider.OnRefusal(logTo),
		provider.OnRecovered(func(_ context.Context, r provider.Report) { reports = append(reports, r) }))
	u.exchange(t, transport, c.url, c.String())
	require.Len(t, reports, 1)
	assert.Equal(t, []string{"no-documents"}, reports[0].Steps)
	assert.Equal(t, len(u.got), reports[0].Attempt)
	assert.Regexp(t, `msg="request recovered" .* steps=no-documents attempts=8 cut_bytes=\d+ changes.no-documents=1`, log.String())

	*u = *refusing(mute, "Hello.")
	u.exchange(t, transport, c.url, newConversation(c.dialect, 2).String())
	assert.Contains(t, log.String(), "no form of the history passed; look at the request's tools and settings")
}

func TestStepsCanBeSwitchedOff(t *testing.T) {
	c, u := newConversation(dialects["anthropic"], 1), refusing(mute, ".pdf")
	assert.Equal(t, mute, u.exchange(t, provider.NewTransport(u, provider.WithRecovery(), provider.Without("no-documents")), c.url, c.String()))
	u.exchange(t, provider.NewTransport(u, provider.WithRecovery()), c.url, c.String(), func(r *http.Request) *http.Request {
		return r.WithContext(chain.ContextWithout(r.Context(), "recovery"))
	})
	assert.Len(t, u.got, 1)
}
