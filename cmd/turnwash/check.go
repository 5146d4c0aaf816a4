package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [flags] [FILE|FOLDER|ID|-]...",
		Short: "Say what fix would change, where and why",
		Long: `Check prints a line for each change that fix would make: the place, the rule, what
is wrong and what would be done. Messages and blocks count from 0, lines from 1.
It exits with 1 if there is any change. A session's record of an unknown type does not
count as a change, and only gets a remark on standard error.

A line ends in [fault] if the target is known to refuse what it mends, and otherwise
in [tidying]. In CI use --minimal, which finds faults only and so fails only on them.

A folder stands for its .json and .jsonl files. A JSONL file that is not a session has a
request on each line: the body, or an object with its "url" and "body". A batch of
Anthropic or OpenAI is checked entry by entry, and each line names the custom_id.`,
		Example: `  turnwash check request.json
  turnwash check --minimal requests/    # for CI: fail on faults, not on tidying
  turnwash check --minimal --provider anthropic --model claude-sonnet-4-6 sessions/*.jsonl
  turnwash check --json request.json | jq '.found, .changes[].rule'`,
	}
	bindJob(cmd, func(job job, args []string) error {
		c := checker{job: job, asJSON: asJSON}
		for _, path := range pathsOrStdin(args) {
			files, err := input.Files(path)
			c.fail(err)
			for _, file := range files {
				found, err := input.Lookup(cmd.Context(), file) // a database has several sessions
				c.fail(err)
				for _, stored := range found {
					c.fail(c.checkStored(stored))
				}
			}
		}
		return c.status
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON for each request or session")
	return cmd
}

// A checker prints the changes for one input after another, and continues past those that it cannot use.
type checker struct {
	job
	asJSON bool
	status exitStatus // the highest so far
}

// fail reports an error, unless it is nil.
func (c *checker) fail(err error) {
	if err != nil {
		announce(c.cmd, err)
		c.status = exitUnusable
	}
}

func (c *checker) checkStored(stored session.Stored) error {
	in, err := input.Open(c.cmd.Context(), stored, c.cmd.InOrStdin())
	if err != nil {
		return err
	}
	defer in.Close()
	switch {
	case in.IsBatch(c.maxBytes):
		return c.checkBatch(in)
	case in.IsSession():
		return c.check(in.Name, func(j job) (provider.Report, error) { return j.sanitize(io.Discard, in) })
	}
	for request := range in.Captures(c.maxBytes) {
		name := withLine(in.Name, request.Line)
		c.fail(c.check(name, func(j job) (provider.Report, error) {
			if request.Err != nil {
				return provider.Report{Target: j.target}, named(name, request.Err)
			}
			j.target = config.Complete(j.target, request.URL)
			return j.sanitizeRequest(io.Discard, name, request.Body)
		}))
	}
	return nil
}

// check prints the changes that sanitize makes to one session or request, and their summary.
func (c *checker) check(name string, sanitize func(job) (provider.Report, error)) error {
	p, j := newPrinter(c.cmd.OutOrStdout(), name, c.asJSON, nil), c.job
	j.onChange = p.add
	report, err := sanitize(j)
	return c.conclude(name, &p.tally, report, errors.Join(err, p.end(report, err)))
}

// checkBatch prints the changes to each entry, and one summary for the whole batch.
func (c *checker) checkBatch(in *input.Input) error {
	var inEntry []chain.Change
	var printErr error
	out, all, j := c.cmd.OutOrStdout(), new(tally), c.job
	j.onChange = func(change chain.Change) { inEntry = append(inEntry, change) }
	report, err := j.sanitizeBatch(io.Discard, in, func(entry provider.BatchEntry) {
		report := provider.Report{Target: entry.Target, OverLimit: entry.OverLimit}
		entry.Target, entry.OverLimit = provider.Target{}, 0 // so that they are printed once
		p := newPrinter(out, in.Name, c.asJSON, &entry)
		for _, change := range inEntry {
			p.add(change)
			all.add(change)
		}
		printErr, inEntry = cmp.Or(printErr, p.end(report, entryError(entry))), inEntry[:0]
	})
	if err != nil && c.asJSON {
		printErr = newPrinter(out, in.Name, true, nil).end(report, err)
	}
	if report.SkippedEntries != nil {
		c.status = exitUnusable
	}
	return c.conclude(in.Name, all, report, errors.Join(err, printErr))
}

// conclude prints an input's summary and raises the exit status to match, unless there is an error to return.
func (c *checker) conclude(name string, changes *tally, report provider.Report, err error) error {
	if err != nil {
		return err
	}
	printRemarks(c.cmd, name, report.Remarks)
	tell(c.cmd, name, changes.summary(report)+changes.verdict(report))
	if changes.found(report) != foundNothing {
		c.status = max(c.status, exitFound)
	}
	return nil
}
