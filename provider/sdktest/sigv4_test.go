package sdktest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

var signedHeaders = regexp.MustCompile(`SignedHeaders=([^,]+)`)

// validSignature recomputes the SigV4 signature of the request that the server received, and compares the two.
func validSignature(req *http.Request, body []byte) bool {
	authorization := req.Header.Get("Authorization")
	names := signedHeaders.FindStringSubmatch(authorization)
	at, err := time.Parse("20060102T150405Z", req.Header.Get("X-Amz-Date"))
	if names == nil || err != nil {
		return false
	}
	again := req.Clone(req.Context())
	again.Header = http.Header{}
	for name := range strings.SplitSeq(names[1], ";") {
		if name != "host" && name != "content-length" { // the signer takes these from the request
			again.Header[http.CanonicalHeaderKey(name)] = req.Header.Values(name)
		}
	}
	credentials, _ := awsCredentials.Retrieve(req.Context())
	sum := sha256.Sum256(body)
	err = v4.NewSigner().SignHTTP(req.Context(), credentials, again, hex.EncodeToString(sum[:]), "bedrock", awsRegion, at)
	return err == nil && again.Header.Get("Authorization") == authorization
}

// verifySignatures returns a URL at which only validly signed requests reach the fake.
func verifySignatures(t *testing.T, fake *providertest.Server) string {
	return serve(t, func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		assert.NoError(t, err)
		assert.False(t, validSignature(req, bytes.ToUpper(body)), "the signature does not cover the body")
		if !validSignature(req, body) {
			http.Error(w, `{"message":"signature mismatch"}`, http.StatusForbidden)
			return
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
		fake.ServeHTTP(w, req)
	})
}

// signedAbove are the clients that sign before turnwash sees the request.
var signedAbove = []client{
	{name: "bedrockruntime", send: sendConverseSigned, refusal: "Expected toolResult blocks"},
	{name: "anthropic on Bedrock", send: sendAnthropicBedrockSigned, refusal: anthropicRefusal},
}

func TestRepairedRequestIsSignedAgain(t *testing.T) {
	for _, c := range signedAbove {
		eachMode(t, c.name, func(t *testing.T, fake *providertest.Server, s setup) {
			s.baseURL, s.options = verifySignatures(t, fake), []provider.Option{withSigner()}
			requireReply(t, c.send, s)
		})
	}
}

func TestSignedRequestIsUntouchedWithoutASigner(t *testing.T) {
	for _, c := range signedAbove {
		eachMode(t, c.name, func(t *testing.T, fake *providertest.Server, s setup) {
			var skipped error
			s.baseURL = verifySignatures(t, fake)
			s.options = []provider.Option{provider.OnReport(func(_ context.Context, r provider.Report) { skipped = r.Skipped })}

			_, err := c.send(t.Context(), s)
			require.ErrorContains(t, err, c.refusal, "the history should be refused, not the signature")
			require.ErrorIs(t, skipped, provider.ErrSigned)
			require.ErrorContains(t, skipped, "provider.WithSigV4(")
		})
	}
}

func TestMiddlewareBeforeBedrockOptionNeedsNoSigner(t *testing.T) {
	eachMode(t, "anthropic", func(t *testing.T, fake *providertest.Server, s setup) {
		s.baseURL = verifySignatures(t, fake)
		requireReply(t, sendAnthropicBedrock, s)
	})
}
