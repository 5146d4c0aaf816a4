package config

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// routeFlags are the flags of proxy that each route of the file may set for itself.
type routeFlags struct {
	servingFlags
	target    Target
	upstreams []string
}

func (f *routeFlags) register(flags *pflag.FlagSet) {
	f.registerUpstream(flags)
	f.servingFlags.register(flags)
	flags.BoolVar(&f.recovery, "recover", false,
		"let the retries after a refusal give up reasoning, attachments, tool use or a named setting")
	flags.BoolVar(&f.handling.NoWebSocket, "no-websocket", false,
		"answer any client's Responses upgrade with 426, as is always done for Codex and pi, which then use HTTP")
}

// registerUpstream adds the flags that describe one upstream, which other routes do not inherit.
func (f *routeFlags) registerUpstream(flags *pflag.FlagSet) {
	f.target.Register(flags)
	flags.Lookup("url").Usage = "the provider's own `URL` of a request, if the upstream is a gateway to it"
	flags.StringArrayVar(&f.upstreams, "upstream", nil, "the base `URL` to forward to, if no route matches")
}

func isAboutUpstream(s setting) bool {
	return flagsOf(new(routeFlags).registerUpstream).Lookup(s.name) != nil
}

// proxyFlags are all the flags of the proxy command.
type proxyFlags struct {
	routeFlags
	shared shared
	server proxy.Server
	routes []string
	path   string
}

// RegisterProxy adds the flags of the proxy command to a set, from which [LoadProxy] reads them.
func RegisterProxy(flags *pflag.FlagSet) { new(proxyFlags).register(flags) }

func (f *proxyFlags) register(flags *pflag.FlagSet) {
	f.routeFlags.register(flags)
	f.shared.register(flags)
	flags.StringVar(&f.path, "config", "", "read settings and routes from this YAML `file`")
	flags.StringArrayVar(&f.routes, "route", nil,
		"forward the paths under a prefix to a base URL, given as `PREFIX=URL`; may be repeated")
	flags.StringVar(&f.server.Listen, "listen", proxy.DefaultListen, "the `address` to listen on")
	flags.StringVar(&f.server.Admin, "admin", "", "serve /healthz, /readyz and /metrics on this `address`")
	flags.DurationVar(&f.server.Delay, "shutdown-delay", 0,
		"how long new requests are still served after SIGTERM, while /readyz fails")
	flags.DurationVar(&f.server.Drain, "drain-timeout", 30*time.Second,
		"how long the requests in flight may take after that, before they are cut off")
}

// proxyFlagsFrom applies settings to the default values. If two set the same flag, the later one wins.
func proxyFlagsFrom(layers ...[]setting) (f *proxyFlags, err error) {
	f = new(proxyFlags)
	flags := flagsOf(f.register)
	for _, s := range slices.Concat(layers...) {
		err = cmp.Or(err, s.apply(flags))
	}
	return f, err
}

// LoadProxy returns the proxy that the command line, the variables and the file describe, and how to serve it.
func LoadProxy(commandLine *pflag.FlagSet, log io.Writer) (*proxy.Proxy, proxy.Server, error) {
	top, listed, err := resolve(commandLine)
	if err != nil {
		return nil, proxy.Server{}, err
	}
	top.shared.open(log)
	routes := make([]proxy.Route, len(listed))
	for i, r := range listed {
		if routes[i] = r.Route; err == nil {
			routes[i].Handling, err = r.flags.open(&top.shared)
		}
	}
	return proxy.New(routes, top.shared.logger), top.server, err
}

// resolve returns the values of the proxy as a whole, and its routes. In rising order of precedence, a setting
// comes from the top of the file, from a route in the file, from a variable, or from a flag.
func resolve(commandLine *pflag.FlagSet) (top *proxyFlags, routes []route, err error) {
	overrides, warnings := variableSettings()
	overrides = append(overrides, commandLineSettings(commandLine)...)
	if top, err = proxyFlagsFrom(overrides); err != nil {
		return nil, nil, err
	}
	file := &file{path: top.path}
	readErr := file.read()
	if top, err = proxyFlagsFrom(file.top, overrides); cmp.Or(readErr, err) != nil {
		return nil, nil, cmp.Or(readErr, err)
	}
	warnings = append(warnings, file.warnings...)
	if len(top.upstreams) > 1 {
		warnings = append(warnings, "--upstream is repeated, and only the last counts; --route gives several upstreams")
	}
	if routes, err = listRoutes(top, file, overrides); err != nil {
		return nil, nil, err
	}
	for i, r := range routes {
		if err := routes[i].resolve(file.top, overrides); err != nil {
			return nil, nil, err
		}
		if warning := routes[i].flags.target.Misspelling(); warning != "" {
			warnings = append(warnings, r.origin.errorf("%s", warning).Error())
		}
	}
	top.server.Warnings = warnings
	return top, routes, nil
}
