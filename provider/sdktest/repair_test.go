package sdktest

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func TestLostResultIsRefusedWithoutTurnwash(t *testing.T) {
	for _, c := range clients {
		eachMode(t, c.name, func(t *testing.T, fake *providertest.Server, s setup) {
			s.turnwash = false
			_, err := c.send(t.Context(), s)
			require.ErrorContains(t, err, "400")
			require.ErrorContains(t, err, c.refusal)
			assert.Len(t, fake.Requests(), 1)
		})
	}
}

func TestLostResultIsRepairedAndCredentialsAreKept(t *testing.T) {
	for _, c := range clients {
		eachMode(t, c.name, func(t *testing.T, fake *providertest.Server, s setup) {
			requireReply(t, c.send, s)
			requests := fake.Requests()
			require.Len(t, requests, 1)
			assert.Contains(t, requests[0].Header.Get(c.authHeader), c.credential)
			for _, kept := range []string{question, toolName, followUp} {
				assert.Contains(t, string(requests[0].Body), kept)
			}
		})
	}
}

// requireSameBodyTwice lets the handler turnAway answer the first request and the fake the second, and compares their bodies.
func requireSameBodyTwice(t *testing.T, c client, turnAway http.HandlerFunc) {
	eachMode(t, c.name, func(t *testing.T, fake *providertest.Server, s setup) {
		first := make(chan []byte, 1)
		s.baseURL = serve(t, func(w http.ResponseWriter, req *http.Request) {
			if len(first) > 0 {
				fake.ServeHTTP(w, req)
				return
			}
			body, err := io.ReadAll(req.Body)
			assert.NoError(t, err)
			first <- body
			turnAway(w, req)
		})
		requireReply(t, c.send, s)
		requests := fake.Requests()
		require.Len(t, requests, 1)
		assert.Equal(t, string(<-first), string(requests[0].Body))
		assert.True(t, strings.HasPrefix(requests[0].Header.Get(c.authHeader), c.credential), "the credential was lost")
	})
}

func TestSDKRetriesAfter503(t *testing.T) {
	for _, c := range clients {
		if c.noRetries {
			continue
		}
		requireSameBodyTwice(t, c, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After-Ms", "1")
			w.WriteHeader(http.StatusServiceUnavailable)
		})
	}
}

func TestSDKFollows307(t *testing.T) {
	for _, c := range clients {
		if c.noRedirects {
			continue
		}
		requireSameBodyTwice(t, c, func(w http.ResponseWriter, req *http.Request) {
			http.Redirect(w, req, "/moved"+req.RequestURI, http.StatusTemporaryRedirect)
		})
	}
}

func TestARequestThatIsNotSentIsNotRetried(t *testing.T) {
	cause := errors.New("broken")
	for _, c := range clients {
		if !slices.Contains([]string{"anthropic", "openai Chat", "bedrockruntime", "go-openai"}, c.name) {
			continue
		}
		eachMode(t, c.name, func(t *testing.T, fake *providertest.Server, s setup) {
			runs := 0
			s.options = append(s.options, provider.WithRulesFirst(chain.Rule{Middleware: chain.Once(func(tr *chain.Transcript) {
				runs++
				tr.Fail(cause)
			})}))
			_, err := c.send(t.Context(), s)
			require.ErrorIs(t, err, cause)
			assert.Equal(t, 1, runs)
			assert.Empty(t, fake.Requests())
		})
	}
}
