package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// routeFlags are the flags of proxy that each route of the file may set for itself.
type routeFlags struct {
	targetFlags
	servingFlags
	upstreams []string
}

func (f *routeFlags) register(flags *pflag.FlagSet) {
	f.registerUpstream(flags)
	f.servingFlags.register(flags)
	flags.BoolVar(&f.recovery, "recover", false,
		"let the retries after a refusal give up reasoning, attachments, tool use or a named setting")
	flags.BoolVar(&f.noWebSocket, "no-websocket", false,
		"answer a Responses upgrade with 426, so that the client falls back to HTTP")
}

// registerUpstream adds the flags that describe one upstream, which other routes do not inherit.
func (f *routeFlags) registerUpstream(flags *pflag.FlagSet) {
	f.targetFlags.register(flags)
	flags.Lookup("url").Usage = "the provider's own `URL` of a request, if the upstream is a gateway to it"
	flags.StringArrayVar(&f.upstreams, "upstream", nil, "the base `URL` to forward to, if no route matches")
}

func (f *routeFlags) check() error {
	var upstreamErr, urlErr, apiErr error
	if f.url != "" {
		_, urlErr = proxy.ParseURL("--url", f.url)
	}
	if len(f.upstreams) > 0 {
		_, upstreamErr = proxy.ParseURL("--upstream", f.upstreams[len(f.upstreams)-1])
	}
	if api := f.stated.API; api != "" && !api.Known() {
		apiErr = fmt.Errorf("--api: %w", unknownName("API", string(api), splitList(apiNames)))
	}
	return cmp.Or(upstreamErr, urlErr, apiErr, f.servingFlags.check())
}

func (f *routeFlags) route(prefix string, s *shared) (route proxy.Route, err error) {
	if len(f.upstreams) == 0 {
		return route, errors.New("the route has no upstream")
	}
	var upstreamErr, targetErr error
	route.Prefix = prefix
	route.Upstream, upstreamErr = proxy.ParseURL("--upstream", f.upstreams[len(f.upstreams)-1])
	route.Target, targetErr = f.target()
	route.Handling, err = f.handling(s)
	return route, cmp.Or(upstreamErr, targetErr, err)
}

func isRoutePrefix(path string) bool { return regexp.MustCompile(`^(/[\w.~-]+)+$`).MatchString(path) }

// routeSettings are the settings given for one route, without those that it inherits.
type routeSettings struct {
	prefix string // empty for the route that takes all other paths
	origin origin
	own    []setting
}

func (r routeSettings) name() string { return cmp.Or(r.prefix, "/") }

func indexOfPrefix(routes []routeSettings, prefix string) int {
	return slices.IndexFunc(routes, func(r routeSettings) bool { return r.prefix == prefix })
}

// parseRoutes reads the values of --route.
func parseRoutes(texts []string) (routes []routeSettings, err error) {
	for _, text := range texts {
		prefix, address, _ := strings.Cut(text, "=")
		prefix = strings.TrimSuffix(prefix, "/")
		if !isRoutePrefix(prefix) {
			return nil, errors.New("--route must be PREFIX=URL, with a prefix such as /openai")
		}
		if indexOfPrefix(routes, prefix) >= 0 {
			return nil, fmt.Errorf("--route: %s is given twice", prefix)
		}
		if _, err := proxy.ParseURL("the upstream of --route "+prefix, address); err != nil {
			return nil, err
		}
		upstream := setting{name: "upstream", values: []value{{text: address}}}
		routes = append(routes, routeSettings{prefix: prefix, own: []setting{upstream}})
	}
	return routes, nil
}
