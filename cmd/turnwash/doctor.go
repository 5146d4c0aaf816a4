package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// A finding is what doctor prints for one session: its diagnosis and where it is stored.
type finding struct {
	provider.Diagnosis
	Path     string    `json:"path,omitempty"`
	Modified time.Time `json:"modified"`
	// Cure is the command that heals the session, if one would help.
	Cure string `json:"cure,omitempty"`

	stored session.Stored
}

func doctorCommand() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [flags]",
		Short: "Find the stuck sessions of your coding agents",
		Long: `Doctor lists this project's sessions of Claude Code, Codex, Gemini CLI, opencode and pi,
the newest first, as stuck, damaged, failing, sound, healed or unreadable. It says what is
wrong, and what would help. It reads only sessions, changes nothing and sends nothing.

It exits with 1 if any session is stuck.`,
		Example: `  turnwash doctor
  turnwash doctor --all --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			find, folder := session.Near, "."
			if all {
				find, folder = session.Find, ""
			}
			stored, err := find(cmd.Context(), folder)
			if err != nil {
				return err
			}
			findings := diagnoseAll(cmd.Context(), stored)
			if asJSON {
				for _, f := range findings {
					_ = printJSON(cmd.OutOrStdout(), f)
				}
			} else {
				printFindings(newScreen(cmd.OutOrStdout()), findings, all)
			}
			if slices.ContainsFunc(findings, func(f finding) bool { return f.State == provider.Stuck }) {
				return exitFound
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "look at the sessions of every folder")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each session")
	return cmd
}

func diagnoseAll(ctx context.Context, stored []session.Stored) []finding {
	const mostAtOnce = 8 // each diagnosis takes a few megabytes
	findings := make([]finding, len(stored))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i := range stored {
		group.Go(func() error {
			findings[i] = diagnose(ctx, stored[i])
			return nil
		})
	}
	_ = group.Wait() // diagnose puts errors into the findings
	return findings
}

func diagnose(ctx context.Context, stored session.Stored) finding {
	d, _ := provider.Diagnose(ctx, stored) // the diagnosis has the error
	return finding{Diagnosis: d, Path: stored.Path, Modified: stored.Modified, Cure: cure(d, stored.Name), stored: stored}
}

// cure returns the command that heals the session of this name, or "".
func cure(d provider.Diagnosis, name string) string {
	switch {
	case d.NeedsFit:
		return shellLine("turnwash", "heal", "--fit", name)
	case d.Rewind > 0:
		return shellLine("turnwash", "heal", "--rewind", strconv.Itoa(d.Rewind), name)
	case d.State == provider.Stuck, d.State == provider.Damaged:
		return shellLine("turnwash", "heal", name)
	}
	return ""
}

var stateColours = map[provider.State]ansi.Color{
	provider.Stuck: ansi.Red, provider.Unreadable: ansi.Red, provider.Damaged: ansi.Yellow,
	provider.Failing: ansi.Yellow, provider.Sound: ansi.Green, provider.Healed: ansi.Cyan,
}

func printFindings(s screen, findings []finding, withFolders bool) {
	const roomy, indent = 120, "  " // a narrower screen gets short ids
	counts, stateWidth, agentWidth := make(map[string]int), 0, 0
	for _, f := range findings {
		counts[string(f.State)]++
		stateWidth, agentWidth = max(stateWidth, len(f.State)), max(agentWidth, len(f.Agent))
	}
	width := cmp.Or(s.width, roomy+20)
	for _, f := range findings {
		id, name := f.ID, f.stored.Name
		if width < roomy && name == id {
			id, name = f.stored.ShortName, f.stored.ShortName
		}
		state := s.paint(ansi.Style{}.ForegroundColor(stateColours[f.State]), fmt.Sprintf("%-*s", stateWidth, f.State))
		age := humanize.Time(f.Modified)
		if f.Modified.IsZero() {
			age = ""
		}
		row := fmt.Sprintf("%s  %-*s  %-14s  %s", state, agentWidth, f.Agent, age, oneLine(id+"  "+f.Title))
		fmt.Fprintln(s, ansi.Truncate(strings.TrimSpace(row), width, "…"))
		if withFolders && f.Cure != "" && f.Folder != "" {
			s.say(indent, "In "+f.Folder)
		}
		if name != id || f.State == provider.Unreadable {
			s.say(indent, cmp.Or(f.Path, name))
		}
		if s.say(indent, f.Why); f.LastError != "" {
			s.say(indent, "Last error: "+f.LastError)
		}
		if s.say(indent, f.Advice); f.Cure != "" {
			s.command(indent+"Cure: ", cure(f.Diagnosis, name))
		}
	}
	switch {
	case len(findings) > 0:
		s.say("", count(len(findings), "session")+": "+listCounts(counts))
	case withFolders:
		s.say("", "No session of Claude Code, Codex, Gemini CLI, opencode or pi was found.")
	default:
		s.say("", "No session was held in this project; --all looks at every folder.")
	}
}
