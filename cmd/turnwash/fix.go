package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/provider"
)

func fixCommand() *cobra.Command {
	var reportPath string
	var asDiff bool
	cmd := &cobra.Command{
		Use:   "fix [flags] [FILE|ID|-]",
		Short: "Print the sanitized request, or a session's messages one on each line",
		Long: `Fix prints a request as its target will accept it, or the messages of a session's
active branch, one on each line. It never writes to FILE.

A batch of Anthropic or OpenAI is repaired entry by entry. An entry that is malformed
is named on standard error, and printed as it was.

If no target is given, a session is fixed for the last model that it used, and a
request for the model that it names and the API that its shape shows.`,
		Example: `  turnwash fix request.json > fixed.json
  turnwash fix --diff request.json
  turnwash fix --url https://api.mistral.ai/v1/chat/completions --minimal - < request.json
  turnwash fix --provider google --model gemini-3-pro-preview --report report.json session.jsonl`,
		Args: cobra.MaximumNArgs(1),
	}
	bindJob(cmd, func(job job, args []string) error {
		return fix(job, pathsOrStdin(args)[0], reportPath, asDiff)
	})
	cmd.Flags().StringVar(&reportPath, "report", "", "write every change as JSON to this `file`")
	cmd.Flags().BoolVar(&asDiff, "diff", false, "print a unified diff for a person to read, in place of the result")
	return cmd
}

func fix(job job, path, reportPath string, asDiff bool) (err error) {
	in, err := openInput(job.cmd, path)
	if err != nil {
		return err
	}
	defer in.Close()
	changes, report := new(tally), provider.Report{Target: job.target}
	job.onChange = changes.add
	if reportPath != "" {
		if sameFile(in.Name, reportPath) || sameFile(path, reportPath) {
			return errors.New("--report names the input, which fix never writes to")
		}
		file, createErr := os.Create(reportPath)
		if createErr != nil {
			return createErr
		}
		asJSON := newPrinter(file, in.Name, true, nil)
		defer func() { err = errors.Join(err, asJSON.end(report, err), file.Close()) }()
		changes, job.onChange = &asJSON.tally, asJSON.add
	}
	write := job.sanitize
	if asDiff {
		write = job.diff
	}
	if report, err = write(job.cmd.OutOrStdout(), in); err != nil {
		return err
	}
	printRemarks(job.cmd, in.Name, report.Remarks)
	tell(job.cmd, in.Name, changes.summary(report))
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
