package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

type runFlags struct {
	ruleFlags
	serving servingFlags
	logPath string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run an agent behind a private proxy",
		Long: `Run starts a proxy on a free loopback port, with recovery on and WebSocket off, and
runs the command with ANTHROPIC_BASE_URL, OPENAI_BASE_URL, GOOGLE_GEMINI_BASE_URL and
CODE_ASSIST_ENDPOINT pointing at it. A base URL that you had set becomes that upstream.
Codex gets its -c setting. The command keeps the terminal, and its exit status is ours.

It cannot reach an agent that takes its URL from elsewhere: pi (models.json), opencode,
Claude Code on Bedrock or Vertex or with a base URL in its settings, and Codex with a
model_provider of its own. Point those at turnwash proxy.`,
		Example: `  turnwash run -- claude --resume
  turnwash run -- codex resume --last
  turnwash run --fit --log turnwash.log -- python agent.py`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.register(cmd)
	f.serving.register(cmd)
	cmd.Flags().StringVar(&f.logPath, "log", "", "append the proxy's log to this `file`")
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
	config, err := f.serving.config(&f.ruleFlags, true, log)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	wired, err := wire(command, "http://"+listener.Addr().String())
	if err != nil {
		return err
	}
	config.Routes, config.NoWebSocket = wired.routes, true
	p := proxy.New(config)
	ctx, stop := context.WithCancel(cmd.Context())
	served := make(chan error, 1)
	go func() { served <- proxy.Serve(ctx, listener, p, config.Logger, time.Second) }()

	child := exec.Command(wired.command[0], wired.command[1:]...)
	child.Env = append(os.Environ(), wired.env...)
	child.Stdin, child.Stdout, child.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	status, err := supervise(child)
	stop()
	if err := errors.Join(err, <-served); err != nil {
		complain(cmd.ErrOrStderr(), err)
	} else {
		fmt.Fprintln(cmd.ErrOrStderr(), "turnwash:", summarize(p.Metrics.Totals()))
	}
	return exitStatus(status)
}

// supervise runs the child, hands signals on to it, and returns its status as a shell would.
func supervise(child *exec.Cmd) (status int, err error) {
	const cannotRun, notFound, bySignal = 126, 127, 128
	signals := make(chan os.Signal, len(handedOn))
	signal.Notify(signals, handedOn...)
	defer signal.Stop(signals)
	switch err := child.Start(); {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return notFound, err
	case err != nil:
		return cannotRun, err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case s := <-signals:
			if !cameFromTerminal(s) { // then the child has had it too
				_ = child.Process.Signal(s)
			}
		case err := <-ended:
			if child.ProcessState == nil {
				return cannotRun, err
			}
			if how, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && how.Signaled() {
				return bySignal + int(how.Signal()), nil
			}
			return child.ProcessState.ExitCode(), nil
		}
	}
}

func summarize(t proxy.Totals) string {
	seen := t.Requests["sound"] + t.Requests["repaired"] + t.Requests["skipped"] + t.Requests["failed"]
	if seen == 0 {
		return "no request to a model came through; turnwash run --help says which agents cannot be reached"
	}
	text := fmt.Sprintf("%s, %d repaired", count(seen, "request"), t.Requests["repaired"])
	if len(t.Repairs) > 0 {
		text += " (" + listCounts(t.Repairs) + ")"
	}
	if len(t.Retries) > 0 {
		text += "; retried: " + listCounts(t.Retries)
	}
	if len(t.Steps) > 0 {
		text += "; recovered by: " + listCounts(t.Steps)
	}
	if len(t.Refusals) > 0 {
		text += "; still refused: " + listCounts(t.Refusals)
	}
	if t.Searches["exhausted"] > 0 {
		text += "; no form of the history passed, so look at the agent's tools and settings"
	}
	if n := t.Requests["skipped"]; n > 0 {
		text += fmt.Sprintf("; %d could not be read", n)
	}
	if n := t.Requests["failed"]; n > 0 {
		text += fmt.Sprintf("; %d got no answer", n)
	}
	return text
}
