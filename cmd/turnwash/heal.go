package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

type healFlags struct {
	treatment           provider.Treatment
	fit, dryRun, asJSON bool
}

// A healing is what heal --json prints. Resume is quoted for a shell, in place of the library's list of words.
type healing struct {
	provider.Healing
	Resume string `json:"resume,omitempty"`
}

func healCommand() *cobra.Command {
	var f healFlags
	cmd := &cobra.Command{
		Use:   "heal [flags] [ID | FILE]",
		Short: "Write a cured copy of a stuck session",
		Long: `Heal writes a cured copy of a session, in the agent's own format and place and under a
new id, and prints the command that resumes it. The original is never touched, and nothing
is sent. With no argument it takes this folder's newest stuck session. An id may be cut short.

It applies the minimal rules, and the steps of recovery that the stored error calls for. If
the error names no cause, it takes the steps that keep all of the conversation's content, and
names the next step to try.`,
		Example: `  turnwash heal
  turnwash heal --fit 3f2a9c
  turnwash heal --step no-documents --dry-run session.jsonl
  turnwash heal --rewind 2`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			defer catchSignals(cmd)()
			return f.heal(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.treatment.Steps, "step", nil, "also apply the recovery step of this `name`; repeatable")
	flags.IntVar(&f.treatment.Rewind, "rewind", 0, "drop your last `N` turns, each with all that followed it")
	flags.BoolVar(&f.fit, "fit", false, "cut the oldest parts of a history that is too long")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show what would change, and write nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print one line of JSON")
	return cmd
}

func (f *healFlags) heal(cmd *cobra.Command, args []string) error {
	if f.treatment.Rewind < 0 {
		return errors.New("--rewind must not be negative")
	}
	stored, err := chooseSession(cmd, args)
	if err != nil {
		return err
	}
	opts := appendIf(nil, f.fit, provider.WithFit())
	opts = appendIf(opts, f.dryRun, provider.DryRun())
	h, err := provider.Heal(cmd.Context(), stored, f.treatment, opts...)
	if errors.Is(err, provider.ErrTooLong) {
		return fmt.Errorf("%w: --fit cuts its oldest parts, and --rewind N drops its last turns", err)
	} else if err != nil {
		return named(stored.Path+stored.ID, err)
	}
	h.Original = idOf(session.Stored{Agent: h.Agent, Path: stored.Path}, h.Original)
	if f.asJSON {
		return printJSON(cmd.OutOrStdout(), healing{h, shellLine(h.Resume)})
	}
	printHealing(cmd.OutOrStdout(), &h, f.treatment.Steps)
	return nil
}

// chooseSession returns the session to heal. An argument is a file if it exists or looks like a path,
// and otherwise the start of a session's id.
func chooseSession(cmd *cobra.Command, args []string) (session.Stored, error) {
	if len(args) == 0 {
		return newestStuck(cmd)
	}
	arg := args[0]
	if _, err := os.Stat(arg); err == nil || strings.ContainsAny(arg, `/\`) || filepath.Ext(arg) != "" || arg == "" {
		return session.Stored{Path: arg}, err
	}
	all, err := findSessions(cmd, true)
	// Every agent puts at least the first eight characters of the id in the file's name, so files
	// with other names need not be read.
	const inName = 8
	all = slices.DeleteFunc(all, func(s session.Stored) bool {
		return !strings.Contains(filepath.Base(s.Path)+s.ID, arg[:min(len(arg), inName)])
	})
	found := diagnoseAll(cmd.Context(), all)
	found = slices.DeleteFunc(found, func(f finding) bool { return !strings.HasPrefix(f.ID, arg) })
	switch {
	case err != nil:
		return session.Stored{}, err
	case len(found) == 0:
		const hint = "turnwash doctor --all lists the sessions"
		return session.Stored{}, fmt.Errorf("there is no session or file %q; %s", arg, hint)
	case slices.ContainsFunc(found, func(f finding) bool { return f.ID != found[0].ID }):
		return session.Stored{}, fmt.Errorf("the ids of %d sessions start with %q; give more of it", len(found), arg)
	}
	return found[0].stored, nil
}

func newestStuck(cmd *cobra.Command) (session.Stored, error) {
	all, err := findSessions(cmd, false)
	for _, stored := range all {
		if diagnose(cmd.Context(), stored).State == provider.Stuck {
			return stored, nil
		}
	}
	if err == nil {
		err = errors.New("no session of this folder is stuck; give an id from turnwash doctor, or a file")
	}
	return session.Stored{}, err
}

func printHealing(w io.Writer, h *provider.Healing, asked []string) {
	fmt.Fprintf(w, "%s session %s: %s\n", h.Agent, oneLine(h.Original), count(len(h.Changes), "change"))
	// Of the changes with the same rule and problem, only the first is listed.
	var firsts []chain.Change
	counts := make(map[string]int)
	for _, c := range h.Changes {
		if counts[c.Rule+c.Problem]++; counts[c.Rule+c.Problem] == 1 {
			firsts = append(firsts, c)
		}
	}
	for _, c := range firsts {
		more := ""
		if n := counts[c.Rule+c.Problem]; n > 1 {
			more = fmt.Sprintf(" (and %d more)", n-1)
		}
		fmt.Fprintf(w, "  %v%s\n", c, more)
	}
	for _, name := range asked {
		if !slices.Contains(h.Steps, name) {
			fmt.Fprintf(w, "  %s finds nothing to change in what the agent stores\n", name)
		}
	}
	if cut := h.Cut(); cut > 0 {
		fmt.Fprintf(w, "These changes leave out %s, which the original still has.\n", count(cut, "byte"))
	}
	if h.DryRun {
		fmt.Fprintln(w, "Nothing was written.")
		return
	}
	if resume := oneLine(shellLine(h.Resume)); h.Changed() {
		fmt.Fprintf(w, "Resume the cured copy with:\n  %s\n", resume)
	} else {
		fmt.Fprintf(w, "The copy has the same history, in a fresh file. Resume it with:\n  %s\n", resume)
	}
	if h.Next == "cut" {
		fmt.Fprintf(w, "If that is refused too, cut its oldest parts with:\n  turnwash heal --fit %s\n", h.ID)
	} else if h.Next != "" {
		fmt.Fprintf(w, "If that is refused too, try:\n  turnwash heal --step %s %s\n", h.Next, h.ID)
	}
}

// shellLine quotes a command for a shell, so that it can be pasted.
func shellLine(command []string) string {
	plainWord := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	words := slices.Clone(command)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
