// Command turnwash repairs LLM requests and stored sessions of Claude Code, Codex,
// Gemini CLI, opencode, pi and OpenClaw.
// It holds flags and output only: every repair is in the library.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	_ "github.com/turnwash/turnwash/codec/session/sqlite" // for the databases of opencode, Codex and OpenClaw
)

// An exitStatus is an error that ends a command with that code, and prints no message.
type exitStatus int

const (
	exitDone     exitStatus = 0
	exitFound    exitStatus = 1 // check, doctor or explain found a problem
	exitCut      exitStatus = 1 // proxy cut off a request when it shut down
	exitUnusable exitStatus = 2 // the input or the arguments cannot be used
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func main() {
	os.Exit(int(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

// catchSignals makes the first interrupt or SIGTERM cancel the command's context, so that the command
// can finish cleanly. A second signal kills the process.
func catchSignals(cmd *cobra.Command) (stop func()) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	cmd.SetContext(ctx)
	return stop
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) exitStatus {
	root := &cobra.Command{
		Use:   "turnwash",
		Short: "Repair LLM conversations that a provider refuses",
		Long: `Turnwash repairs LLM conversations that a provider refuses: requests to Anthropic
Messages, Chat Completions, Responses, Gemini, Interactions, Converse and Ollama, and
stored sessions of Claude Code, Codex, Gemini CLI, opencode, pi and OpenClaw.

Exit status: 0 done, 1 something is wrong with what was examined, or proxy cut a
request off, 2 unusable input or arguments; for run, that of its command.`,
		Example: `  turnwash run -- claude --resume
  turnwash check request.json
  turnwash fix --url https://api.anthropic.com/v1/messages request.json > fixed.json
  turnwash fix --provider mistral --model mistral-large-latest session.jsonl`,
		Version: version(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return config.Check(cmd.Flags()) },
	}
	root.AddCommand(
		doctorCommand(), healCommand(), fixCommand(), checkCommand(), explainCommand(), policyCommand(),
		repairCommand(), historyCommand(), replayCommand(), proxyCommand(), runCommand(), lessonsCommand(),
	)
	addCompletions(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	status := exitDone
	if err := root.ExecuteContext(ctx); err != nil && !errors.As(err, &status) {
		announce(root, err)
		status = exitUnusable
	}
	return status
}

// version returns what the go command recorded: the tag, or a pseudo-version that names the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return "(devel)"
}

// tell writes a line about a subject, such as a file, to standard error.
func tell(cmd *cobra.Command, subject string, what any) {
	fmt.Fprintln(cmd.ErrOrStderr(), oneLine(fmt.Sprintf("%s: %v", subject, what)))
}

func announce(cmd *cobra.Command, what any) { tell(cmd, "turnwash", what) }
