package wiring

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// A destination is what an agent's settings say at one time: where requests go, and with which keys.
type destination struct {
	upstream *url.URL
	keys     []string
	err      error // why the proxy cannot connect as these settings say
}

// A history lists the destinations that an agent has had, the oldest first. The newest is not always the
// one in use, since an agent notices an edit a while after the proxy does.
type history []destination

var errUnknownKey = errors.New("its key is in none of the settings that turnwash has read")

func (h history) with(d destination) history {
	if len(h) > 0 && reflect.DeepEqual(h[len(h)-1], d) {
		return h
	}
	return append(h, d)
}

func (h history) knows(key string) bool {
	return slices.ContainsFunc(h, func(d destination) bool { return slices.Contains(d.keys, key) })
}

func (h history) known(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !h.knows(key) })
}

// choose sets the upstream of a request with these keys. Of the destinations that have them all, it
// takes the one with the fewest others, and then the newest.
func (h history) choose(keys []string, route *proxy.Route) error {
	var best *destination
	for _, d := range h {
		if len(history{d}.known(keys)) == len(keys) && (best == nil || len(d.keys) <= len(best.keys)) {
			best = &d
		}
	}
	switch {
	case best == nil:
		return errUnknownKey
	case best.err != nil:
		return fmt.Errorf("the agent's settings have changed, so start it again: %w", best.err)
	}
	route.Upstream = best.upstream
	return nil
}

// keysOf returns the API keys and tokens that a request carries.
func keysOf(r *http.Request) []string {
	keys := []string{
		bearerOf(r), r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), r.Header.Get("Api-Key"),
		r.URL.Query().Get("key"),
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

func bearerOf(r *http.Request) string {
	return strings.TrimSpace(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer"))
}
