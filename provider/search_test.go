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
		assert.Len(t, u.got, 1)
	})
}

func TestALessonFollowsItsHistory(t *testing.T) {
	c := newConversation(dialects["anthropic"], 1)
	u := refusing(mute, c.image[2])
	transport := provider.NewTransport(u, provider.WithRecovery())
	require.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()))

	const marker = `"cache_control":{"type":"ephemeral"}`
	for name, edit := range map[string]*strings.Replacer{
		"markers have moved":    strings.NewReplacer(`"type":"document",`, `"type":"document",`+marker+`,`, `"input":{}}`, `"input":{},`+marker+`}`),
		"text is a string":      strings.NewReplacer(`[{"type":"text","text":"Hello."}]`, `"Hello."`),
		"the prompt has a date": strings.NewReplacer("Be brief.", "It is Tuesday."),
		"the last turn is new":  strings.NewReplacer(`"question`+c.round(2)+`"}`, `"Again."},{"type":"text","text":"Please."}`),
	} {
		assert.Equal(t, acceptance, u.exchange(t, transport, c.url, edit.Replace(c.String())), name)
		assert.Len(t, u.got, 1, name)
	}
	sibling := strings.NewReplacer("Be brief.", "Be kind.", `"question`+c.round(2), `"other`).Replace(c.String())
	u.exchange(t, transport, c.url, sibling)
	assert.Equal(t, sibling, u.got[0], "with another prompt and another last turn it is another conversation")

	another := strings.Replace(c.String(), c.image[2], c.image[0], 1)
	u.exchange(t, transport, c.url, another)
	assert.Equal(t, []string{another}, u.got, "another image in the last turn gets its chance")
}

func TestConversationsWithoutAReplyAreToldApart(t *testing.T) {
	body := func(system, question string) string {
		return chatWith("house", "", fmt.Sprintf(`{"role":"system","content":%q},{"role":"assistant","content":"Welcome."},`+
			`{"role":"user","content":%q,"trace":1}`, system, question))
	}
	u := inTurn(mute, mute)
	transport := provider.NewTransport(u, provider.WithRecovery())
	u.exchange(t, transport, gatewayURL, body("a", "q"))
	for other, changed := range map[string]bool{body("a", "q"): true, body("a", "other"): false, body("b", "q"): false} {
		u.exchange(t, transport, gatewayURL, other)
		assert.Equal(t, changed, u.got[0] != other, other)
	}
}

func TestLaterBlocksGoOnlyOnceTheyTooAreRefused(t *testing.T) {
	c, u := newConversation(dialects["gemini"], 1), refusing(mute, "SIGN")
	transport := provider.NewTransport(u, provider.WithRecovery())
	var attempts []int
	for range 4 {
		require.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()))
		attempts = append(attempts, len(u.got))
		c.grow("")
	}
	assert.Equal(t, []int{3, 1, 1}, attempts[1:])
}

func TestIsolatedRefusalsSpareLaterBlocks(t *testing.T) {
	c := newConversation(dialects["gemini"], 1)
	u := refusing(mute, "SIGN"+c.round(1), "SIGN"+c.round(4))
	transport := provider.NewTransport(u, provider.WithRecovery())
	for range 4 {
		require.Equal(t, acceptance, u.exchange(t, transport, c.url, c.String()))
		c.grow("")
	}
	assert.Contains(t, u.accepted(), "SIGN"+c.round(5))
}

func TestALinkThatTimedOutComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, timeout := newConversation(dialects["anthropic"], 1), voice{400, "messages.4.content.2: Timeout while downloading the file"}
		u := inTurn(timeout)
		transport := provider.NewTransport(u, provider.WithRecovery())
		u.exchange(t, transport, c.url, c.String())
		assert.Equal(t, []string{c.String(), c.String()}, u.got)

		*u = *inTurn(timeout, timeout)
		u.exchange(t, transport, c.url, c.String())
		assert.NotContains(t, u.accepted(), ".pdf")
		time.Sleep(11 * time.Minute)
		u.exchange(t, transport, c.url, c.String())
		assert.Equal(t, []string{c.String()}, u.got)
	})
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
	require.Len(t, keys, 4)
	assert.Equal(t, "k", keys[0])
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(keys))), 3)
	assert.Equal(t, keys[2], keys[3], "a client that sends it again must not pay twice")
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
