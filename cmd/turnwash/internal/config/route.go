package config

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// A route is one of the proxy's, with the settings that were given for it.
type route struct {
	proxy.Route // its Prefix is empty for the route that takes all other paths
	origin      origin
	own         []setting   // without those that it inherits
	flags       *proxyFlags // all that apply to it; set by resolve
}

func isPrefix(path string) bool { return regexp.MustCompile(`^(/[\w.~-]+)+/?$`).MatchString(path) }

func newRoute(prefix string, at origin, own ...setting) route {
	return route{Route: proxy.Route{Prefix: strings.TrimSuffix(prefix, "/")}, origin: at, own: own}
}

func (r route) hasPrefixOf(other route) bool { return r.Prefix == other.Prefix }

// parseRoute reads a value of --route.
func parseRoute(text string) (route, error) {
	prefix, address, _ := strings.Cut(text, "=")
	if !isPrefix(prefix) {
		return route{}, errors.New("--route must be PREFIX=URL, with a prefix such as /openai")
	}
	_, err := proxy.ParseURL("the upstream of --route "+prefix, address)
	return newRoute(prefix, "", setting{name: "upstream", values: []string{address}}), err
}

// listRoutes returns the routes of --route, of --upstream and of the file. If a flag or a
// variable names a route of the file, it replaces only that route's upstream.
func listRoutes(top *proxyFlags, f *file, overrides []setting) (routes []route, err error) {
	inFile, rest := f.routes, route{}
	for _, text := range top.routes {
		r, _ := parseRoute(text) // it has been checked
		if i := slices.IndexFunc(inFile, r.hasPrefixOf); i >= 0 && hasSetting(overrides, "route") {
			r.origin, r.own = inFile[i].origin, slices.Concat(inFile[i].own, r.own)
			inFile = slices.Delete(inFile, i, i+1)
		}
		routes = append(routes, r)
	}
	switch i := slices.IndexFunc(inFile, rest.hasPrefixOf); {
	case i >= 0 && hasSetting(f.top, "upstream"):
		return nil, inFile[i].origin.errorf("the prefix / takes the same paths as the upstream at the top; keep only one")
	case i >= 0:
	case len(top.upstreams) > 0:
		routes = append(routes, rest)
	case len(routes)+len(inFile) == 0:
		return nil, origin(f.path).errorf("--upstream must be an http or https URL, unless there is a route")
	case top.target != Target{}:
		settings := slices.Concat(f.top, overrides)
		stray := settings[slices.IndexFunc(settings, isAboutUpstream)]
		return nil, stray.origin.errorf("--url, --provider, --api, --model and --reasoning are about --upstream, " +
			"which is not given; a route in the file takes its own")
	}
	routes = append(routes, inFile...)
	for i, r := range routes {
		if slices.ContainsFunc(routes[:i], r.hasPrefixOf) {
			return nil, r.origin.errorf("the prefix %s is given twice", cmp.Or(r.Prefix, "/"))
		}
	}
	return routes, nil
}

// resolve applies the route's own settings between those of the file's top and the overrides. A route with a
// prefix does not inherit the settings that describe the default upstream, such as --provider.
func (r *route) resolve(top, overrides []setting) (err error) {
	if r.Prefix != "" {
		top = slices.DeleteFunc(slices.Clone(top), isAboutUpstream)
		overrides = slices.DeleteFunc(slices.Clone(overrides), isAboutUpstream)
	}
	if r.flags, err = proxyFlagsFrom(top, r.own, overrides); err != nil {
		return err
	}
	upstreams := r.flags.upstreams
	if len(upstreams) == 0 {
		return r.origin.errorf("the route has no upstream")
	}
	r.Upstream, _ = url.Parse(upstreams[len(upstreams)-1]) // it has been checked
	r.Target, err = r.flags.target.Resolve()
	return r.origin.locate(err)
}
