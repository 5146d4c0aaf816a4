package proxy

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARouteMayChooseItsUpstreamOrRefuse(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }))
	t.Cleanup(upstream.Close)
	choose := func(r *http.Request, route *Route) (err error) {
		if r.URL.Path == "/p/foreign" {
			return errors.New("not ours")
		}
		route.Prefix += "/q"
		route.Upstream, err = ParseURL("upstream", upstream.URL+"/base")
		return err
	}
	p := New([]Route{{Prefix: "/p", Choose: choose}}, slog.New(slog.DiscardHandler))
	for range 2 {
		assert.Equal(t, "/base/rest", assert.HTTPBody(p.ServeHTTP, http.MethodGet, "/p/q/rest", nil))
	}
	assert.HTTPStatusCode(t, p.ServeHTTP, http.MethodGet, "/p/foreign", nil, http.StatusMisdirectedRequest)
	assert.HTTPBodyContains(t, p.ServeHTTP, http.MethodGet, "/p/foreign", nil, "not ours")
}
