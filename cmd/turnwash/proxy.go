package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

func proxyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "proxy (--upstream URL | --route PREFIX=URL... | --config FILE) [flags]",
		Short: "Repair the requests of agents in any language",
		Long: `Proxy forwards every request to an upstream, and repairs those to an LLM API on
the way. Point the agent's base URL at it. The request's path is appended to the
upstream's. It logs a line for each repaired request. A user:password@ in the
upstream's URL is sent as Basic authorization, in place of the client's.

A request that the upstream refuses is retried with simpler forms of its history, which
keep all that was said. --recover and --fit allow more, and --attempts 1 nothing.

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
		Example: `  turnwash proxy --upstream https://api.anthropic.com &
  ANTHROPIC_BASE_URL=http://127.0.0.1:8787 my-agent

  turnwash proxy --upstream https://llm.example.com --provider mistral

  turnwash proxy --route /anthropic=https://api.anthropic.com --route /openai=https://api.openai.com \
    --recover --no-websocket --admin 127.0.0.1:9090 --log-format json

  TURNWASH_LOG_LEVEL=warn turnwash proxy --config turnwash.yaml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && strings.Contains(args[0], "://") { // cobra's error would quote it, password and all
				return errors.New("a URL must follow --upstream, or the = in --route PREFIX=URL")
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: runProxy,
	}
	config.RegisterProxy(cmd.Flags())
	return cmd
}

func runProxy(cmd *cobra.Command, _ []string) error {
	defer catchSignals(cmd)()
	p, server, err := config.LoadProxy(cmd.Flags(), escapingWriter{cmd.ErrOrStderr()})
	if err != nil {
		return err
	}
	if err = p.ListenAndServe(cmd.Context(), server); errors.Is(err, proxy.ErrCut) {
		return exitCut
	}
	return err
}
