package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func checkCommand() *cobra.Command {
	var flags sanitizeFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [flags] [FILE|FOLDER|-]...",
		Short: "Say what fix would change, where and why",
		Long: `Check prints a line for each change that fix would make: the place, the rule, what
is wrong and what would be done. Messages and blocks count from 0, lines from 1.
It exits with 1 if there is any. A session's record of an unknown type is no change:
it gets a remark on standard error.

A line ends in [fault] if the target is known to refuse what it mends, and otherwise
in [tidying]. In CI use --minimal, which finds faults only and so fails only on them.

A folder stands for its .json and .jsonl files. A JSONL file that is no session has a
request on each line: the body, or an object with its "url" and "body". A batch of
Anthropic or OpenAI is checked entry by entry, and each line names the custom_id.`,
		Example: `  turnwash check request.json
  turnwash check --minimal requests/    # for CI: fail on faults, not on tidying
  turnwash check --minimal --provider anthropic --model claude-sonnet-4-6 sessions/*.jsonl
  turnwash check --json request.json | jq '.found, .changes[].rule'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := flags.job(cmd)
			if err != nil {
				return err
			}
			c := checker{cmd: cmd, asJSON: asJSON}
			for _, path := range pathsOrStdin(args) {
				files, err := filesIn(path)
				c.fail(err)
				for _, file := range files {
					c.checkFile(job, file)
				}
			}
			return c.outcome
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON for each request or session")
	return cmd
}

// A checker goes on after an input that it cannot use.
type checker struct {
	cmd     *cobra.Command
	asJSON  bool
	outcome error
}

func (c *checker) fail(err error) {
	if err != nil {
		complain(c.cmd.ErrOrStderr(), err)
		c.outcome = errReported
	}
}

func (c *checker) checkFile(job job, path string) {
	in, err := openInput(c.cmd, path)
	if err != nil {
		c.fail(err)
		return
	}
	defer in.close()
	if in.isBatch(job.maxBytes) {
		c.checkBatch(job, in)
		return
	}
	if in.isSession() {
		c.check(in.name, func(onChange func(chain.Change)) (provider.Report, error) {
			return job.run(c.cmd, in, io.Discard, onChange)
		})
		return
	}
	for request := range in.captures(job.maxBytes) {
		name := in.name
		if request.line > 0 {
			name += ":" + strconv.Itoa(request.line)
		}
		c.check(name, func(onChange func(chain.Change)) (provider.Report, error) {
			if request.err != nil {
				return provider.Report{Target: job.target}, named(name, request.err)
			}
			return job.forURL(request.url).runRequest(c.cmd.Context(), name, request.body, io.Discard, onChange)
		})
	}
}

// check prints what one run changes.
func (c *checker) check(name string, run func(onChange func(chain.Change)) (provider.Report, error)) {
	out := c.cmd.OutOrStdout()
	changes, report, lines := new(tally), newJSONReport(out, name), findings{out: out, name: name, judged: true}
	outcome, err := run(func(change chain.Change) {
		changes.add(change)
		if c.asJSON {
			report.add(change)
		} else {
			lines.add(change)
		}
	})
	if c.asJSON {
		err = errors.Join(err, report.end(outcome, err))
	} else {
		lines.flush()
		err = errors.Join(err, lines.err)
		if outcome.OverLimit > 0 {
			fmt.Fprintf(out, "%s: request: request-size: %s [%s]\n", oneLine(name), overLimit(outcome), foundFault)
		}
	}
	if err != nil {
		c.fail(err)
		return
	}
	printRemarks(c.cmd.ErrOrStderr(), name, outcome.Remarks)
	fmt.Fprintln(c.cmd.ErrOrStderr(), changes.summary(name, outcome)+changes.verdict(outcome))
	if c.outcome == nil && changes.found(outcome) != foundNothing {
		c.outcome = errFound
	}
}

// findings prints changes in the order of the input, a batch at a time.
type findings struct {
	out    io.Writer
	name   string
	batch  []chain.Change
	err    error
	judged bool // each line says whether it is about a fault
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
	out, name := bufio.NewWriter(f.out), oneLine(f.name)
	for _, c := range slices.Compact(f.batch) {
		switch {
		case !f.judged:
			fmt.Fprintf(out, "%s: %v\n", name, c)
		case c.Fault:
			fmt.Fprintf(out, "%s: %v [%s]\n", name, c, foundFault)
		default:
			fmt.Fprintf(out, "%s: %v [%s]\n", name, c, foundTidying)
		}
	}
	f.batch, f.err = f.batch[:0], cmp.Or(f.err, out.Flush())
}
