package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

func repairCommand() *cobra.Command {
	var opts session.RepairOptions
	cmd := &cobra.Command{
		Use:   "repair [flags] FILE|ID...",
		Short: "Mend stored session files in place",
		Long: `Repair mends session files that a crash has damaged. Lines that are no valid record
move to FILE.dropped, and the history is linked past them. Every other line keeps
its bytes, and a sound file is not written to. Stop the agent first.

It reads the files of pi, OpenClaw and Claude Code. Those of Codex are refused, since
Codex keeps byte offsets into them in a database. So are those of Gemini CLI and
opencode, of which heal makes a cured copy.`,
		Example: `  turnwash repair --dry-run session.jsonl
  turnwash repair --keep-backup sessions/*.jsonl`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) (outcome error) {
			defer catchSignals(cmd)()
			for _, name := range names {
				if err := repair(cmd, name, opts); err != nil {
					announce(cmd, named(name, err))
					outcome = exitUnusable
				}
			}
			return outcome
		},
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "say what would change, and write nothing")
	cmd.Flags().BoolVar(&opts.KeepBackup, "keep-backup", false, "keep the original as FILE.bak-PID-TIME")
	cmd.Flags().IntVar(&opts.MaxLine, "max-bytes", codec.DefaultMaxBytes, "the size limit of a line")
	return cmd
}

func repair(cmd *cobra.Command, name string, opts session.RepairOptions) error {
	stored, err := input.LookupOne(cmd.Context(), name)
	if err != nil {
		return err
	}
	path := stored.Path
	if path == "" {
		return errors.New("the session is in a database, which is not repaired in place")
	}
	add, erase := showProgress(cmd.ErrOrStderr(), path)
	opts.Progress = add
	report, err := session.Repair(cmd.Context(), path, opts)
	erase()
	say := func(format string, args ...any) { tell(cmd, path, fmt.Sprintf(format, args...)) }
	if err == nil || report.Repaired {
		lines := printer{out: bufio.NewWriter(cmd.OutOrStdout()), place: path, pending: report.Changes}
		_ = lines.flush() // the outcome must be told all the same
	}
	if report.Repaired {
		say("repaired, %s", count(len(report.Changes), "change"))
	} else if err == nil && report.Changed() {
		say("would make %s; nothing was written", count(len(report.Changes), "change"))
	}
	if report.Repaired && report.OtherLinks > 0 {
		say("warning: the old content stays under %s", count(report.OtherLinks, "other hard link"))
	}
	if report.Dropped != "" {
		say("what was taken out is in %s", report.Dropped)
	}
	if report.Backup != "" {
		say("the original is kept as %s", report.Backup)
	}
	if err != nil {
		return err
	}
	// The file is already repaired, so an error here loses only the warning.
	d, _ := provider.Diagnose(cmd.Context(), stored, provider.WithMaxBytes(opts.MaxLine))
	if d.State == provider.Stuck || d.State == provider.Failing {
		say("the session is %s. %s %s", d.State, d.Why, cmp.Or(d.Advice, "Cure: "+cure(d, stored.Name)))
	} else if !report.Changed() {
		say("sound")
	}
	return nil
}
