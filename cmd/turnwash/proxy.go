package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// proxyFlags are all the flags of the proxy command. The names of its environment variables and of
// the keys in its configuration file are derived from the names of the flags.
type proxyFlags struct {
	routeFlags
	shared                      sharedFlags
	routes                      []string
	configPath, listen, admin   string
	shutdownDelay, drainTimeout time.Duration
}

// defaultListen also stands for an empty address, which to package net means every interface.
const defaultListen = "127.0.0.1:8787"

func proxyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "proxy (--upstream URL | --route PREFIX=URL... | --config FILE) [flags]",
		Short: "Repair the requests of agents in any language",
		Long: `Proxy forwards every request to an upstream, and repairs those to an LLM API on
the way. Point the agent's base URL at it. The request's path is appended to the
upstream's. It logs a line for each repaired request.

The target is detected from the upstream's URL. For a private gateway, state it:
--url, --provider, --api and --model are about --upstream, and not about routes.

Each flag is also a variable, such as TURNWASH_LOG_LEVEL, and a key in the YAML file of
--config. A flag wins over a variable, which wins over the file. There each route can
have its own target and settings:

  admin: 127.0.0.1:9090
  routes:
    - prefix: /acme
      upstream: https://llm.example.com
      recover: true
      always: [short-ids, alternate-roles]

On SIGTERM /readyz fails, and requests are served for --shutdown-delay more. Those in
flight then get --drain-timeout to finish. If any is cut off, the exit status is 1.`,
		Example: `  turnwash proxy --upstream https://api.anthropic.com --recover &
  ANTHROPIC_BASE_URL=http://127.0.0.1:8787 my-agent

  turnwash proxy --upstream https://llm.example.com --provider mistral

  turnwash proxy --route /anthropic=https://api.anthropic.com --route /openai=https://api.openai.com \
    --recover --no-websocket --admin 127.0.0.1:9090 --log-format json

  TURNWASH_LOG_LEVEL=warn turnwash proxy --config turnwash.yaml`,
		Args: cobra.NoArgs,
		RunE: runProxy,
	}
	new(proxyFlags).register(cmd.Flags())
	return cmd
}

func (f *proxyFlags) register(flags *pflag.FlagSet) {
	f.routeFlags.register(flags)
	f.shared.register(flags)
	flags.StringVar(&f.configPath, "config", "", "read settings and routes from this YAML `file`")
	flags.StringArrayVar(&f.routes, "route", nil,
		"forward the paths under a prefix to a base URL, given as `PREFIX=URL`; may be repeated")
	flags.StringVar(&f.listen, "listen", defaultListen, "the `address` to listen on")
	flags.StringVar(&f.admin, "admin", "", "serve /healthz, /readyz and /metrics on this `address`")
	flags.DurationVar(&f.shutdownDelay, "shutdown-delay", 0,
		"how long new requests are still served after SIGTERM, while /readyz fails")
	flags.DurationVar(&f.drainTimeout, "drain-timeout", 30*time.Second,
		"how long the requests in flight may take after that, before they are cut off")
}

// check validates each flag separately, and never a combination. It can therefore be called after
// each setting is applied, and any error is about that setting.
func (f *proxyFlags) check() error {
	if f.shutdownDelay < 0 || f.drainTimeout < 0 {
		return errors.New("--shutdown-delay and --drain-timeout must not be negative")
	}
	_, routesErr := parseRoutes(f.routes)
	return cmp.Or(routesErr, checkAddress("--listen", f.listen), checkAddress("--admin", f.admin),
		f.routeFlags.check(), f.shared.check())
}

// checkAddress catches a URL given in place of HOST:PORT. The error of net.Listen would quote the
// URL, which may hold an API key.
func checkAddress(flag, address string) error {
	if _, _, err := net.SplitHostPort(address); address != "" && (err != nil || strings.Contains(address, "/")) {
		return fmt.Errorf("%s must be HOST:PORT, such as 127.0.0.1:8787", flag)
	}
	return nil
}

func runProxy(cmd *cobra.Command, _ []string) error {
	defer catchSignals(cmd)()
	c, err := loadConfiguration(cmd.Flags())
	if err != nil {
		return err
	}
	s, err := c.top.shared.open(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	routes, err := c.routes(s)
	if err != nil {
		return err
	}
	err = c.top.serve(cmd.Context(), proxy.New(routes, s.logger), c.warnings)
	if errors.Is(err, proxy.ErrCut) { // Serve has logged it already
		return exitCut
	}
	return err
}

// serve runs the proxy until ctx ends. It then keeps serving for --shutdown-delay, and waits for the
// requests in flight. The admin listener closes last, so that /healthz answers until the end.
func (f *proxyFlags) serve(ctx context.Context, p *proxy.Proxy, warnings []string) error {
	listener, admin, err := f.open(ctx, p.Logger)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		p.Logger.Warn(warning)
	}
	group, alive := errgroup.WithContext(context.WithoutCancel(ctx))
	alive, finish := context.WithCancel(alive)
	accepting, startDrain := context.WithCancel(alive)
	group.Go(func() error {
		defer finish()
		return proxy.Serve(accepting, listener, p, p.Logger, f.drainTimeout)
	})
	if admin != nil {
		group.Go(func() error {
			if err := proxy.Serve(alive, admin, p.Admin(), p.Logger, time.Second); !errors.Is(err, proxy.ErrCut) {
				return err
			}
			return nil // a probe that is cut off is no reason to fail
		})
	}
	select {
	case <-ctx.Done():
	case <-alive.Done(): // a listener has failed
	}
	p.SetNotReady()
	p.Logger.Info("shutting down")
	select {
	case <-time.After(f.shutdownDelay):
	case <-alive.Done():
	}
	startDrain()
	return group.Wait()
}

// open opens the listeners and logs their addresses. The admin listener is nil without --admin.
func (f *proxyFlags) open(ctx context.Context, logger *slog.Logger) (listener, admin net.Listener, err error) {
	listener, err = new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(f.listen, defaultListen))
	if err != nil {
		return nil, nil, err
	}
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "listening", 0)
	line.AddAttrs(slog.String("url", "http://"+listener.Addr().String()))
	if f.admin != "" {
		admin, err = new(net.ListenConfig).Listen(ctx, "tcp", f.admin)
		if err != nil {
			return nil, nil, errors.Join(fmt.Errorf("--admin: %w", err), listener.Close())
		}
		line.AddAttrs(slog.String("admin", "http://"+admin.Addr().String()))
	}
	// Scripts wait for this line, so it goes straight to the handler, which ignores the level.
	_ = logger.Handler().Handle(ctx, line)
	return listener, admin, nil
}
