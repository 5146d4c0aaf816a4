// Command turnwash repairs LLM requests and stored sessions of Claude Code, Codex,
// Gemini CLI, opencode, pi and OpenClaw.
// It holds flags and output only: every repair is in the library.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitDone     = 0
	exitFound    = 1
	exitCut      = 1 // only from proxy, which finds nothing
	exitUnusable = 2
)

// errFound ends check with exitFound, and errReported a command that has already
// named its errors with exitUnusable.
var (
	errFound    = errors.New("found something")
	errReported = errors.New("reported")
)

// An exitStatus ends a command with that code, and no message.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// catchSignals lets the first interrupt or SIGTERM end the command's context, for
// the commands that have something to finish. A second one kills the process.
func catchSignals(cmd *cobra.Command) (stop func()) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	cmd.SetContext(ctx)
	return stop
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "turnwash",
		Short: "Repair LLM conversations that a provider refuses",
		Long: `Turnwash repairs LLM conversations that a provider refuses: requests to Anthropic
Messages, Chat Completions, Responses, Gemini, Bedrock Converse and Ollama, and
stored sessions of Claude Code, Codex, Gemini CLI, opencode, pi and OpenClaw.

Exit status: 0 done, 1 check found something or proxy cut a request off, 2 unusable
input or arguments; for run, that of its command.`,
		Example: `  turnwash run -- claude --resume
  turnwash check request.json
  turnwash fix --url https://api.anthropic.com/v1/messages request.json > fixed.json
  turnwash fix --provider mistral --model mistral-large-latest session.jsonl`,
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(doctorCommand(), healCommand())
	root.AddCommand(fixCommand(), checkCommand(), explainCommand(), policyCommand(), repairCommand(), historyCommand(), replayCommand(), proxyCommand(), runCommand(), lessonsCommand())
	addCompletions(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	var status exitStatus
	switch err := root.ExecuteContext(ctx); {
	case errors.As(err, &status):
		return int(status)
	case err == nil:
		return exitDone
	case errors.Is(err, errFound):
		return exitFound
	case !errors.Is(err, errReported):
		complain(stderr, err)
	}
	return exitUnusable
}

func complain(stderr io.Writer, err error) { fmt.Fprintln(stderr, "turnwash:", oneLine(err.Error())) }
