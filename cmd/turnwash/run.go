package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/supervise"
)

type runFlags struct {
	config.Run
	logPath   string
	providers []string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run an agent behind a private proxy",
		Long: `Run starts a proxy on a free loopback port, as with --recover and --no-websocket,
and runs the command behind it. The command keeps the terminal, and run exits with its status.
Only what the provider is known to refuse is repaired, unless --minimal=false.

Claude Code, Codex, Gemini CLI, opencode and pi are redirected for this launch only, and each
request is forwarded to where their own settings point. An agent that cannot be redirected safely
runs without the proxy, after a line that says why; with --fail-closed it does not run.

Any other command must have its base URL exported, as in ANTHROPIC_BASE_URL or OPENAI_BASE_URL.
If it uses a vendor's own URL, name that vendor with --provider instead.`,
		Example: `  turnwash run -- claude --resume
  turnwash run -- codex resume --last
  turnwash run --provider openai --log turnwash.log -- python agent.py`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.Register(cmd.Flags())
	cmd.Flags().StringVar(&f.logPath, "log", "", "append the proxy's log to this `file`")
	cmd.Flags().StringSliceVar(&f.providers, "provider", nil,
		"the `vendors` whose own URLs the command uses, if it is no known agent: anthropic, openai or google")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, command []string) error {
	log := io.Discard
	if f.logPath != "" {
		file, err := os.OpenFile(f.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer file.Close()
		log = file
	}
	handling, logger, err := f.Open(escapingWriter{log})
	if err != nil {
		return err
	}
	private, err := supervise.Prepare(command, f.providers, handling, logger)
	if err != nil {
		return err
	}
	defer private.Close()
	isWired := len(private.Routes) > 0
	if isWired {
		announce(cmd, "forwarding to "+cmp.Or(strings.Join(private.Hosts, ", "), "the hosts that the agent chooses"))
	}
	for _, note := range private.Notes {
		announce(cmd, note)
	}
	if failClosed, _ := cmd.Flags().GetBool("fail-closed"); failClosed && !isWired {
		return errors.New("the command was not started, since --fail-closed allows no request around the proxy")
	}
	status, err := private.Run(inForeground(cmd, private.Command))
	if err != nil {
		announce(cmd, err)
	} else if isWired {
		announce(cmd, summarize(private.Proxy))
	}
	withheld := private.Withheld()
	for _, reason := range slices.Sorted(maps.Keys(withheld)) {
		announce(cmd, count(withheld[reason], "request")+" not forwarded: "+reason)
	}
	return exitStatus(status)
}

// inForeground returns a child that shares the command's input and output.
func inForeground(cmd *cobra.Command, words []string) *exec.Cmd {
	child := exec.Command(words[0], words[1:]...)
	child.Stdin, child.Stdout, child.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	return child
}

func summarize(p *proxy.Proxy) string {
	requests := p.Total(proxy.Requests)
	changed := requests["repaired"] + requests["tidied"]
	seen := changed + requests["sound"] + requests["skipped"] + requests["failed"]
	if seen == 0 {
		return "no request to a model came through; if the command sent any, set its base URL to a turnwash proxy"
	}
	text := fmt.Sprintf("%s, %d repaired", count(seen, "request"), changed)
	list := func(format string, counters ...proxy.Counter) {
		if counts := p.Total(counters...); len(counts) > 0 {
			text += fmt.Sprintf(format, listCounts(counts))
		}
	}
	list(" (%s)", proxy.Faults, proxy.Tidying)
	list("; retried: %s", proxy.Retries)
	list("; recovered by: %s", proxy.Steps)
	list("; still refused: %s", proxy.Refusals)
	if p.Total(proxy.Searches)["exhausted"] > 0 {
		text += "; no form of the history passed, so look at the agent's tools and settings"
	}
	if n := requests["skipped"]; n > 0 {
		text += fmt.Sprintf("; %d could not be read", n)
	}
	if n := requests["failed"]; n > 0 {
		text += fmt.Sprintf("; %d got no answer", n)
	}
	return text
}
