package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/supervise"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

type healFlags struct {
	treatment                   provider.Treatment
	fit, dryRun, asJSON, resume bool
}

// A healing is what heal --json prints after the changes. Resume is a line for a shell, in place of the library's list
// of words.
type healing struct {
	provider.Healing
	Changes []chain.Change `json:"changes,omitempty"` // it stays empty, and hides the library's member
	Resume  string         `json:"resume,omitempty"`
}

func healCommand() *cobra.Command {
	var f healFlags
	cmd := &cobra.Command{
		Use:   "heal [flags] [ID|FILE]",
		Short: "Write a healed copy of a stuck session",
		Long: `Heal writes a healed copy of a session, in the agent's own format and place and under a
new id, and prints the command that resumes it. The original is never touched, and nothing
is sent. With no argument it takes this project's newest stuck session. An id may be cut short.
The copy supersedes the original: given that again, heal goes on from the copy.

It applies the minimal rules, and the steps of recovery that the stored error calls for. If
the error names no cause, it takes the steps that keep all of the conversation's content, and
names the next step to try. It reads the copy back, and exits with 1 if anything is still wrong.`,
		Example: `  turnwash heal --resume
  turnwash heal --fit 3f2a9c
  turnwash heal --step no-documents --dry-run session.jsonl
  turnwash heal --rewind 2`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.treatment.Steps, "step", nil, "also apply the recovery step of this `name`; repeatable")
	flags.IntVar(&f.treatment.Rewind, "rewind", 0, "drop your last `N` turns, each with all that followed it")
	flags.BoolVar(&f.fit, "fit", false, "cut the oldest parts of a history that is too long")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show what would change, and write nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print one line of JSON")
	flags.BoolVar(&f.resume, "resume", false, "resume the copy in its agent")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	return cmd
}

func (f *healFlags) run(cmd *cobra.Command, args []string) error {
	var changes account
	out, opening := bufio.NewWriter(cmd.OutOrStdout()), `{"changes":[`
	h, err := f.heal(cmd, args, func(c chain.Change) {
		if changes.add(c); f.asJSON {
			fmt.Fprintf(out, "%s%s", opening, marshal(c))
			opening = ","
		}
	})
	if err != nil {
		if opening == "," {
			fmt.Fprintf(out, `],"error":%s}`+"\n", marshal(err.Error()))
			_ = out.Flush()
		}
		return err
	}
	line := ""
	if h.Resume != nil { // "cd" makes it work from any folder
		line = shellLine("cd", h.Folder) + " && " + shellLine(h.Resume...)
	}
	if f.asJSON {
		fmt.Fprintf(out, "%s],%s\n", strings.TrimSuffix(opening, ","), marshal(healing{Healing: h, Resume: line})[1:])
		err = out.Flush()
	} else {
		printHealing(newScreen(cmd.OutOrStdout()), &h, changes, line, f.treatment.Steps)
	}
	switch {
	case err == nil && h.Remaining != "":
		return exitFound
	case err != nil || !f.resume:
		return err
	}
	agent := inForeground(cmd, h.Resume)
	agent.Dir = h.Folder
	status, err := supervise.Run(agent)
	if err != nil {
		announce(cmd, err)
	}
	return exitStatus(status)
}

func (f *healFlags) heal(cmd *cobra.Command, args []string, onChange func(chain.Change)) (provider.Healing, error) {
	defer catchSignals(cmd)()
	stored, err := f.choose(cmd, args)
	if err != nil {
		return provider.Healing{}, err
	}
	input.SpareMemory(stored.Path)
	h, err := provider.Heal(cmd.Context(), stored, f.treatment,
		provider.OnChange(onChange), config.If(f.fit, provider.WithFit()), config.If(f.dryRun, provider.DryRun()))
	if errors.Is(err, provider.ErrTooLong) {
		return h, fmt.Errorf("%w: --fit cuts its oldest parts, and --rewind N drops its last turns", err)
	}
	return h, named(cmp.Or(stored.Path, stored.Name), err)
}

// choose returns the session that the argument names, or else the newest that is stuck. For --resume a healed one will
// do, whose copy is then resumed.
func (f *healFlags) choose(cmd *cobra.Command, args []string) (session.Stored, error) {
	if len(args) > 0 {
		return input.LookupOne(cmd.Context(), args[0])
	}
	all, err := session.Near(cmd.Context(), ".")
	for _, stored := range all {
		if state := diagnose(cmd.Context(), stored).State; state == provider.Stuck || f.resume && state == provider.Healed {
			return stored, nil
		}
	}
	const none = "no session of this project is stuck; give an id from turnwash doctor, or a file"
	return session.Stored{}, cmp.Or(err, errors.New(none))
}

func printHealing(s screen, h *provider.Healing, changes account, resume string, asked []string) {
	s.say("", h.Agent+" session "+h.Original)
	for _, kind := range changes.kinds {
		if s.say("  ", kind.String()); kind.wording != wordings["rewind"] {
			continue
		}
		for _, prompt := range h.Rewound {
			line := "    > " + oneLine(strings.Join(strings.Fields(prompt), " "))
			fmt.Fprintln(s, ansi.Truncate(line, cmp.Or(s.width, 120), "…"))
		}
	}
	for _, name := range asked {
		if !slices.Contains(h.Steps, name) {
			s.say("  ", name+" finds nothing to change in what the agent stores")
		}
	}
	if changes.cut > 0 {
		s.say("", "These changes leave out "+count(changes.cut, "byte")+", which the original still has.")
	}
	switch {
	case h.ID == "", h.Existing && h.Remaining != "": // there is no copy
	case h.Path == "":
		s.say("", "The copy is in the database of "+h.Agent+", as "+h.ID)
	default:
		s.command("The copy is in ", h.Path)
	}
	s.say("", h.Remaining)
	switch {
	case h.Existing && h.Remaining != "":
		s.say("", "No copy was written. turnwash can also mend the requests themselves:")
		s.command("  ", shellLine("cd", h.Folder)+" && turnwash run -- "+shellLine(h.Resume...))
		resume = ""
	case h.Existing:
		s.say("", "It was healed before. Resume its copy with:")
	case h.DryRun:
		s.say("", "Nothing was written.")
		return
	case changes.kinds == nil:
		s.say("", "The copy has the same history, in a fresh file. Resume it with:")
	case h.Remaining != "":
		s.say("", "To resume it all the same:")
	default:
		s.say("", "Resume the cured copy with:")
	}
	if resume != "" {
		s.command("  ", resume)
	}
	if h.Next == "cut" {
		s.say("", "If that is refused too, cut its oldest parts with:")
		s.command("  ", shellLine("turnwash", "heal", "--fit", h.Name))
	} else if h.Next != "" {
		s.say("", "If that is refused too, try:")
		s.command("  ", shellLine("turnwash", "heal", "--step", h.Next, h.Name))
	}
}
