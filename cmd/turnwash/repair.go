package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

func repairCommand() *cobra.Command {
	var opts session.RepairOptions
	cmd := &cobra.Command{
		Use:   "repair [flags] FILE...",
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
		RunE: func(cmd *cobra.Command, paths []string) (outcome error) {
			if err := checkMaxBytes(opts.MaxLine); err != nil {
				return err
			}
			defer catchSignals(cmd)()
			for _, path := range paths {
				if err := repair(cmd, path, opts); err != nil {
					complain(cmd.ErrOrStderr(), named(path, err))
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

func repair(cmd *cobra.Command, path string, opts session.RepairOptions) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	bar := newProgress(cmd.ErrOrStderr(), path, info.Size())
	opts.Progress = bar.add
	report, err := session.Repair(cmd.Context(), path, opts)
	bar.clear()
	say := func(format string, args ...any) {
		fmt.Fprintln(cmd.ErrOrStderr(), oneLine(path+": "+fmt.Sprintf(format, args...)))
	}
	if err == nil || report.Repaired {
		lines := textReport{out: cmd.OutOrStdout(), name: path, pending: report.Changes}
		lines.flush()
	}
	switch {
	case report.Repaired:
		say("repaired, %s", count(len(report.Changes), "change"))
	case err != nil:
	case report.Changed():
		say("would make %s; nothing was written", count(len(report.Changes), "change"))
	default:
		say("sound")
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
	if faults := remainingFaults(cmd, path, opts.MaxLine); len(faults) > 0 {
		say("its provider would still refuse the history as it is stored (%s). That is mended on the way out, "+
			"never on disk: resume it with turnwash run -- AGENT, or behind turnwash proxy", listCounts(faults))
	}
	return nil
}

// mendedByAgents names the rules whose repairs every agent makes by itself when it loads a session.
var mendedByAgents = []string{
	"unreadable-lines", "foreign-reasoning", "compacted-thinking", "stream-errors", "malformed-calls",
}

// remainingFaults counts, by rule, the faults in a session that its last provider is known to refuse.
// It leaves out faults that the agent mends by itself, and those that the provider has already accepted.
func remainingFaults(cmd *cobra.Command, path string, maxLine int) map[string]int {
	in, err := openInput(cmd, path)
	if err != nil {
		return nil
	}
	defer in.close()
	file, done := in.session(cmd.ErrOrStderr())
	defer done()
	open := openFaults{answered: make(map[string]int32)}
	track := chain.Rule{Name: trackingRule, Middleware: chain.EachTurn(chain.AnyRole, open.track)}
	// The file is already repaired, so an error here loses only the warning.
	report, _ := provider.SanitizeSession(cmd.Context(), io.Discard, file, provider.Target{},
		provider.Minimal(), provider.WithMaxBytes(maxLine), provider.WithRulesFirst(track),
		provider.Without(mendedByAgents...), provider.OnChange(open.add))
	return open.count(report.Target.Provider)
}

// trackingRule is the name under which openFaults.track runs. Its changes are not faults.
const trackingRule = "track-replies"

// openFaults finds the faults of a session that come after the provider's last successful reply.
type openFaults struct {
	faults []fault
	// answered maps each provider to the index of its last successful reply.
	answered map[string]int32
	// lastImage is the index of the last message with an image that the agent still sends.
	lastImage int32
}

type fault struct {
	rule    string
	message int32
}

// track records where the replies and images are. It also removes the blocks that the agent has marked
// as left out of its requests, so that the other rules find no fault in them.
func (o *openFaults) track(t *chain.Turn) {
	message := t.Place().Message
	if t.Role() == chain.Assistant && !t.Facts().Stop.Interrupted() {
		o.answered[t.Member("provider").String()] = message
	}
	for b := range t.Blocks() {
		switch {
		case b.Kind()&t.Facts().Withheld != 0:
			b.ReplaceWithText("[removed]", "the agent has removed it")
		case b.Kind() == chain.Image:
			o.lastImage = message
		}
	}
}

func (o *openFaults) add(c chain.Change) {
	if c.Rule != trackingRule && !slices.Contains(mendedByAgents, c.Rule) {
		o.faults = append(o.faults, fault{c.Rule, c.Message})
	}
}

// count counts, by rule, the faults from the provider's last reply onwards. An earlier fault was either
// accepted or mended by the agent. Images are the exception: a new image can put the older ones over a limit.
func (o *openFaults) count(providerName string) map[string]int {
	counts, answered := make(map[string]int), o.answered[providerName]
	for _, f := range o.faults {
		if f.message >= answered || o.lastImage > answered && (f.rule == "images" || f.rule == "media-count") {
			counts[f.rule]++
		}
	}
	return counts
}
