package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
)

func checkCommand() *cobra.Command {
	var flags sanitizeFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [flags] [FILE|-]...",
		Short: "Say what fix would change, where and why",
		Long: `Check prints a line for each change that fix would make: the place, the rule, what
is wrong and what would be done. Messages and blocks count from 0, lines from 1.
It exits with 1 if there is any.`,
		Example: `  turnwash check request.json
  turnwash check --minimal --provider anthropic --model claude-sonnet-4-6 sessions/*.jsonl
  turnwash check --json request.json | jq '.changes[].rule'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := flags.job()
			if err != nil {
				return err
			}
			var outcome error
			for _, path := range pathsOrStdin(args) {
				if found, err := check(cmd, job, path, asJSON); err != nil {
					complain(cmd.ErrOrStderr(), err)
					outcome = errReported
				} else if found && outcome == nil {
					outcome = errFound
				}
			}
			return outcome
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON for each file")
	return cmd
}

func check(cmd *cobra.Command, job job, path string, asJSON bool) (found bool, err error) {
	in, err := openInput(cmd, path)
	if err != nil {
		return false, err
	}
	defer in.close()
	changes := new(tally)
	report, lines := newJSONReport(cmd.OutOrStdout(), in.name), findings{out: cmd.OutOrStdout(), name: in.name}
	outcome, err := job.run(cmd, in, io.Discard, func(c chain.Change) {
		changes.add(c)
		if asJSON {
			report.add(c)
		} else {
			lines.add(c)
		}
	})
	if asJSON {
		err = errors.Join(err, report.end(outcome, err))
	} else {
		lines.flush()
		err = errors.Join(err, lines.err)
		if outcome.OverLimit > 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "%s: request: request-size: %s\n", printable(in.name), overLimit(outcome))
		}
	}
	if err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), changes.summary(in.name, outcome))
	}
	return changes.byRule != nil || outcome.OverLimit > 0, err
}

// findings prints changes in the order of the input, a batch at a time.
type findings struct {
	out   io.Writer
	name  string
	batch []chain.Change
	err   error
}

func (f *findings) add(c chain.Change) {
	const batchSize = 1 << 14
	f.batch = append(f.batch, c)
	if len(f.batch) == batchSize {
		f.flush()
	}
}

func (f *findings) flush() {
	slices.SortStableFunc(f.batch, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	out, name := bufio.NewWriter(f.out), printable(f.name)
	for _, c := range slices.Compact(f.batch) {
		fmt.Fprintf(out, "%s: %v\n", name, c)
	}
	f.batch, f.err = f.batch[:0], cmp.Or(f.err, out.Flush())
}
