package main

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/provider"
)

// shutdownGrace is how long the requests in flight get after SIGTERM.
const shutdownGrace = 30 * time.Second

type proxyFlags struct {
	sanitizeFlags
	serving               servingFlags
	upstreams, routes     []string
	listen, admin         string
	recovery, noWebSocket bool
}

func proxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy (--upstream URL | --route PREFIX=URL...) [flags]",
		Short: "Repair the requests of agents in any language",
		Long: `Proxy forwards every request to an upstream, and repairs those to an LLM API on
the way. Point the agent's base URL at it. The request's path is appended to the
upstream's. It logs a line for each repaired request, and stops on SIGTERM once
the requests in flight are done.

The target is detected from the upstream's URL. For a private gateway, state it:
--url, --provider, --api and --model are about --upstream, and not about routes.`,
		Example: `  turnwash proxy --upstream https://api.anthropic.com --recover &
  ANTHROPIC_BASE_URL=http://127.0.0.1:8787 my-agent

  turnwash proxy --upstream https://llm.example.com --provider mistral

  turnwash proxy --route /anthropic=https://api.anthropic.com --route /openai=https://api.openai.com \
    --recover --no-websocket --admin 127.0.0.1:9090 --log-format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer catchSignals(cmd)()
			return f.serve(cmd)
		},
	}
	f.register(cmd)
	f.serving.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("url").Usage = "the provider's own `URL` of a request, if the upstream is a gateway to it"
	flags.StringArrayVar(&f.upstreams, "upstream", nil, "the base `URL` to forward to, if no route matches")
	flags.StringArrayVar(&f.routes, "route", nil, "forward the paths under a prefix to a base URL, given as `PREFIX=URL`; may be repeated")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8787", "the `address` to listen on")
	flags.StringVar(&f.admin, "admin", "", "serve /healthz and /metrics on this `address`")
	flags.BoolVar(&f.recovery, "recover", false, "after a refusal, try simpler forms of the history until one is accepted")
	flags.BoolVar(&f.noWebSocket, "no-websocket", false, "answer a Responses upgrade with 426, so that the client falls back to HTTP")
	return cmd
}

func (f *proxyFlags) serve(cmd *cobra.Command) error {
	routes, err := f.parseRoutes()
	if err != nil {
		return err
	}
	config, err := f.serving.config(&f.ruleFlags, f.recovery, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	config.Routes, config.NoWebSocket = routes, f.noWebSocket
	p, logger := proxy.New(config), config.Logger
	group, ctx := errgroup.WithContext(cmd.Context())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return err
	}
	addresses := []any{"url", "http://" + listener.Addr().String()}
	if f.admin != "" {
		admin, err := new(net.ListenConfig).Listen(ctx, "tcp", f.admin)
		if err != nil {
			return errors.Join(fmt.Errorf("--admin: %w", err), listener.Close())
		}
		addresses = append(addresses, "admin", "http://"+admin.Addr().String())
		group.Go(func() error { return proxy.Serve(ctx, admin, p.Admin(), logger, time.Second) })
	}
	logger.Info("listening", addresses...) // scripts wait for this line, so it comes first
	if len(f.upstreams) > 1 {
		logger.Warn("--upstream is repeated, and only the last counts; --route gives several upstreams")
	}
	if warning := f.misspelling(); warning != "" {
		logger.Warn(warning)
	}
	group.Go(func() error { return proxy.Serve(ctx, listener, p, logger, shutdownGrace) })
	<-ctx.Done()
	logger.Info("shutting down")
	return group.Wait()
}

var routePrefix = regexp.MustCompile(`^(/[\w.~-]+)+$`)

func (f *proxyFlags) parseRoutes() (routes []proxy.Route, err error) {
	for _, text := range f.routes {
		prefix, address, _ := strings.Cut(text, "=")
		route := proxy.Route{Prefix: strings.TrimSuffix(prefix, "/")}
		if !routePrefix.MatchString(route.Prefix) {
			return nil, errors.New("--route must be PREFIX=URL, with a prefix such as /openai")
		}
		if slices.ContainsFunc(routes, func(r proxy.Route) bool { return r.Prefix == route.Prefix }) {
			return nil, fmt.Errorf("--route: %s is given twice", route.Prefix)
		}
		route.Upstream, err = parseURL("the upstream of --route "+route.Prefix, address)
		if err != nil {
			return nil, err
		}
		routes = append(routes, route)
	}
	var last proxy.Route
	last.Target, err = f.target()
	switch {
	case err != nil:
		return nil, err
	case last.Target.API != "" && !last.Target.API.Known():
		return nil, fmt.Errorf("--api must be one of %s", apiNames)
	case f.upstreams == nil && routes == nil:
		return nil, errors.New("--upstream must be an http or https URL, unless there is a --route")
	case f.upstreams == nil && last.Target != provider.Target{}:
		return nil, errors.New("--url, --provider, --api and --model are about --upstream, which is not given")
	case f.upstreams == nil:
		return routes, nil
	}
	last.Upstream, err = parseURL("--upstream", f.upstreams[len(f.upstreams)-1])
	return append(routes, last), err
}
