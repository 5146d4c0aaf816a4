package proxy

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARouteAppendsOnlyWhatFollowsItsPrefix(t *testing.T) {
	route := Route{Prefix: "/p", Upstream: &url.URL{Scheme: "https", Host: "a.example", Path: "/v1/messages"}}
	for path, want := range map[string]string{"/p": "", "/p/": "/", "/p/count_tokens": "/count_tokens"} {
		assert.Equal(t, "https://a.example/v1/messages"+want+"?b=1", route.urlFor(&url.URL{Path: path, RawQuery: "b=1"}).String())
	}
}
