package provider

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// WithSigV4 lets a transport repair requests that are already signed for AWS, by
// signing them again with the caller's own credentials and signer. The types are
// inferred, so that turnwash need not import the AWS SDK:
//
//	provider.WithSigV4(cfg.Credentials.Retrieve, v4.NewSigner().SignHTTP)
//
// The service, region and time are those of the first signature.
func WithSigV4[Credentials, SignerOption any](
	retrieve func(context.Context) (Credentials, error),
	sign func(ctx context.Context, credentials Credentials, req *http.Request,
		payloadHash, service, region string, at time.Time, opts ...SignerOption) error,
) Option {
	resign := func(req *http.Request, body []byte) error {
		// The header holds Credential=KEY/DATE/REGION/SERVICE/aws4_request.
		_, credential, _ := strings.Cut(req.Header.Get("Authorization"), "Credential=")
		scope := strings.SplitN(credential, "/", 5)
		at, err := time.Parse("20060102T150405Z", req.Header.Get("X-Amz-Date"))
		if err != nil || len(scope) < 5 {
			return errors.New("its first signature has no scope or date")
		}
		credentials, err := retrieve(req.Context())
		if err != nil {
			return fmt.Errorf("retrieving credentials: %w", err)
		}
		sum := sha256.Sum256(body)
		payloadHash := hex.EncodeToString(sum[:])
		req.Header = req.Header.Clone()
		req.Header.Del("Authorization")
		req.Header.Del("X-Amz-Security-Token")
		if req.Header.Get("X-Amz-Content-Sha256") != "" {
			req.Header.Set("X-Amz-Content-Sha256", payloadHash)
		}
		u := *req.URL // a signer may rewrite the query
		req.URL = &u
		return sign(req.Context(), credentials, req, payloadHash, scope[3], scope[2], at)
	}
	return func(c *config) { c.resign = resign }
}

func isSigned(req *http.Request) bool {
	return strings.HasPrefix(req.Header.Get("Authorization"), "AWS4-")
}

// cannotSign returns the reason why a request's body must not change, or nil.
func (c *config) cannotSign(req *http.Request) error {
	switch {
	case req.URL.RawQuery != "" && req.URL.Query().Has("X-Amz-Signature"):
		return fmt.Errorf("%w in its URL", ErrSigned)
	case isSigned(req) && c.resign == nil:
		const advice = "give the transport provider.WithSigV4(cfg.Credentials.Retrieve, v4.NewSigner().SignHTTP)"
		return fmt.Errorf("%w: %s", ErrSigned, advice)
	}
	return nil
}

// sign signs a request that has a new body, if its original was signed.
func (c *config) sign(req *http.Request, body []byte) error {
	if err := c.cannotSign(req); err != nil || !isSigned(req) {
		return err
	}
	if err := c.resign(req, body); err != nil {
		return fmt.Errorf("%w, and signing it again failed: %w", ErrSigned, err)
	}
	return nil
}
