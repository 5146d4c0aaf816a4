package main

import (
	"errors"
	"slices"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// A configuration holds a proxy's settings from all sources. In rising order of precedence, a setting
// comes from the top of the file, from a route in the file, from a variable, or from a flag.
type configuration struct {
	file      *configFile
	overrides []setting // the variables, and then the flags
	// top has the values of the proxy as a whole, without those of any route.
	top *proxyFlags
	// warnings are logged later, because the "listening" line must be the first in the log.
	warnings []string
}

func loadConfiguration(commandLine *pflag.FlagSet) (*configuration, error) {
	known := flagsOf(new(proxyFlags).register)
	overrides := append(variableSettings(known), commandLineSettings(commandLine)...)
	c := &configuration{overrides: overrides, warnings: misspeltVariables(known)}
	overridden, err := proxyFlagsFrom(c.overrides)
	if err != nil {
		return nil, err
	}
	if len(overridden.upstreams) > 1 {
		const warning = "--upstream is repeated, and only the last counts; --route gives several upstreams"
		c.warnings = append(c.warnings, warning)
	}
	if c.file, err = readConfig(overridden.configPath); err != nil {
		return nil, err
	}
	c.top, err = proxyFlagsFrom(c.file.top, c.overrides)
	return c, err
}

// proxyFlagsFrom applies settings to the default values. If two set the same flag, the later one wins.
func proxyFlagsFrom(layers ...[]setting) (*proxyFlags, error) {
	f := new(proxyFlags)
	flags := flagsOf(f.register)
	for _, s := range slices.Concat(layers...) {
		if err := s.apply(flags, f.check); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// routes builds every route, and adds to the warnings.
func (c *configuration) routes(s *shared) (routes []proxy.Route, err error) {
	listed, err := c.listRoutes()
	if err != nil {
		return nil, err
	}
	for _, r := range listed {
		f, err := c.flagsFor(r)
		if err != nil {
			return nil, err
		}
		route, err := f.route(r.prefix, s)
		if err != nil {
			return nil, r.origin.locate(err)
		}
		if warning := f.misspelling(); warning != "" {
			c.warnings = append(c.warnings, r.origin.locate(errors.New(warning)).Error())
		}
		routes = append(routes, route)
	}
	return routes, nil
}

// flagsFor returns the values that apply to one route. A route with a prefix does not inherit the
// settings that describe the default upstream, such as --provider.
func (c *configuration) flagsFor(r routeSettings) (*proxyFlags, error) {
	if r.prefix == "" {
		return proxyFlagsFrom(c.file.top, r.own, c.overrides)
	}
	inherited := func(all []setting) []setting { return slices.DeleteFunc(slices.Clone(all), isAboutUpstream) }
	return proxyFlagsFrom(inherited(c.file.top), r.own, inherited(c.overrides))
}

func isAboutUpstream(s setting) bool {
	return flagsOf(new(routeFlags).registerUpstream).Lookup(s.name) != nil
}

// listRoutes returns the routes of the file, of --route and of --upstream. If a flag or a
// variable names a route of the file, it replaces only that route's upstream.
func (c *configuration) listRoutes() ([]routeSettings, error) {
	routes := slices.Clone(c.file.routes)
	added, err := parseRoutes(c.top.routes)
	if err != nil {
		return nil, err
	}
	for _, r := range added {
		switch i := indexOfPrefix(routes, r.prefix); {
		case i < 0:
			routes = append(routes, r)
		case hasSetting(c.overrides, "route"):
			routes[i].own = slices.Concat(routes[i].own, r.own)
		default:
			return nil, routes[i].origin.errorf("the prefix %s is given twice, here and under route", r.prefix)
		}
	}
	switch i := indexOfPrefix(routes, ""); {
	case i >= 0 && hasSetting(c.file.top, "upstream"):
		return nil, routes[i].origin.errorf("the prefix / takes the same paths as the upstream at the top; keep only one")
	case i >= 0:
		return routes, nil
	case len(c.top.upstreams) > 0:
		return append(routes, routeSettings{}), nil
	case len(routes) == 0:
		return nil, origin(c.file.path).errorf("--upstream must be an http or https URL, unless there is a route")
	case c.top.targetFlags != targetFlags{}:
		settings := slices.Concat(c.file.top, c.overrides)
		stray := settings[slices.IndexFunc(settings, isAboutUpstream)]
		return nil, stray.origin.errorf("--url, --provider, --api, --model and --reasoning are about --upstream, " +
			"which is not given; a route in the file takes its own")
	}
	return routes, nil
}
