package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func fixCommand() *cobra.Command {
	var flags sanitizeFlags
	var reportPath string
	var asDiff bool
	cmd := &cobra.Command{
		Use:   "fix [flags] [FILE|-]",
		Short: "Print the sanitized request, or a session's messages one on each line",
		Long: `Fix prints a request as its target will accept it, or the messages of a session's
active branch, one on each line. It never writes to FILE.

A batch of Anthropic or OpenAI is repaired entry by entry. An entry that is malformed
is named on standard error, and printed as it was.

Without a target, a session takes its last model, and a request its shape and model.`,
		Example: `  turnwash fix request.json > fixed.json
  turnwash fix --diff request.json
  turnwash fix --url https://api.mistral.ai/v1/chat/completions --minimal - < request.json
  turnwash fix --provider google --model gemini-3-pro-preview --report report.json session.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := flags.job(cmd)
			if err != nil {
				return err
			}
			return fix(cmd, job, pathsOrStdin(args)[0], reportPath, asDiff)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&reportPath, "report", "", "write every change as JSON to this `file`")
	cmd.Flags().BoolVar(&asDiff, "diff", false, "print a unified diff for a person to read, in place of the result")
	return cmd
}

func fix(cmd *cobra.Command, job job, path, reportPath string, asDiff bool) (err error) {
	in, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer in.close()
	changes, outcome := new(tally), provider.Report{Target: job.target}
	onChange := changes.add
	if reportPath != "" {
		if sameFile(path, reportPath) {
			return errors.New("--report names the input, which fix never writes to")
		}
		file, createErr := os.Create(reportPath)
		if createErr != nil {
			return createErr
		}
		report := newJSONReport(file, in.name)
		defer func() { err = errors.Join(err, report.end(outcome, err), file.Close()) }()
		onChange = func(c chain.Change) {
			changes.add(c)
			report.add(c)
		}
	}
	run := job.run
	switch isBatch := in.isBatch(job.maxBytes); {
	case isBatch && asDiff:
		run = job.diffBatch
	case isBatch:
		run = job.fixBatch
	case asDiff:
		run = job.diff
	}
	outcome, err = run(cmd, in, cmd.OutOrStdout(), onChange)
	if err != nil {
		return err
	}
	printRemarks(cmd.ErrOrStderr(), in.name, outcome.Remarks)
	fmt.Fprintln(cmd.ErrOrStderr(), changes.summary(in.name, outcome))
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
