package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// unreadable is the state of a session whose file could not be read.
const unreadable provider.State = "unreadable"

// A finding is what doctor prints for one session: its diagnosis and where it is stored.
type finding struct {
	provider.Diagnosis
	Path     string    `json:"path,omitempty"`
	Modified time.Time `json:"modified"`
	// Cure is the command that heals the session, unless it is sound.
	Cure string `json:"cure,omitempty"`

	stored session.Stored
}

func doctorCommand() *cobra.Command {
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [flags]",
		Short: "Find the stuck sessions of your coding agents",
		Long: `Doctor lists this folder's sessions of Claude Code, Codex, Gemini CLI, opencode and pi,
the newest first, as stuck, damaged or sound. For a stuck one it says why, and prints the
command that cures it. It reads only sessions, changes nothing and sends nothing.

It exits with 1 if any session is stuck.`,
		Example: `  turnwash doctor
  turnwash doctor --all --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stored, err := findSessions(cmd, all)
			if err != nil {
				return err
			}
			findings := diagnoseAll(cmd.Context(), stored)
			if asJSON {
				for _, f := range findings {
					_ = printJSON(cmd.OutOrStdout(), f)
				}
			} else {
				printFindings(cmd.OutOrStdout(), findings, all)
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

// findSessions lists the sessions of the current folder, or of all folders. If one agent's sessions
// cannot be listed, it prints a warning and returns those of the other agents.
func findSessions(cmd *cobra.Command, all bool) (stored []session.Stored, err error) {
	folder := ""
	if !all {
		if folder, err = os.Getwd(); err != nil {
			return nil, err
		}
	}
	if stored, err = session.Find(cmd.Context(), folder); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "turnwash: warning:", oneLine(err.Error()))
	}
	return stored, nil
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
	d, err := provider.Diagnose(ctx, stored)
	f := finding{Diagnosis: d, Path: stored.Path, Modified: stored.Modified, stored: stored}
	f.Agent, f.ID = stored.Agent, idOf(stored, d.ID)
	switch {
	case err != nil:
		f.State, f.Why = unreadable, err.Error()
	case d.NeedsFit:
		f.Cure = shellLine([]string{"turnwash", "heal", "--fit", f.ID})
	case d.State != provider.Sound:
		f.Cure = shellLine([]string{"turnwash", "heal", f.ID})
	}
	return f
}

// idOf returns the id by which the agent resumes a session, given the id stated in its records.
// Claude Code ignores the stated id, and uses the file's name.
func idOf(stored session.Stored, stated string) string {
	name := strings.TrimSuffix(filepath.Base(stored.Path), filepath.Ext(stored.Path))
	if stored.Agent == "claude" {
		return name
	}
	return cmp.Or(stored.ID, stated, name)
}

func printFindings(w io.Writer, findings []finding, withFolders bool) {
	counts := make(map[string]int)
	for _, f := range findings {
		counts[string(f.State)]++
		const longestTitle = 60
		title := []rune(oneLine(f.Title))
		if len(title) > longestTitle {
			title = append(title[:longestTitle-1], '…')
		}
		line := fmt.Sprintf("%-10s %-8s %-11s %s  %s", f.State, f.Agent, age(f.Modified), oneLine(f.ID), string(title))
		fmt.Fprintln(w, strings.TrimSpace(line))
		detail := func(wanted bool, text string) {
			if wanted && text != "" {
				fmt.Fprintf(w, "%11s%s\n", "", oneLine(text))
			}
		}
		detail(withFolders && f.Cure != "" && f.Folder != "", "In "+f.Folder)
		detail(f.State == unreadable, f.Path)
		detail(true, f.Why)
		detail(f.Cure != "", "Cure: "+f.Cure)
	}
	switch {
	case len(findings) > 0:
		fmt.Fprintf(w, "%s: %s\n", count(len(findings), "session"), listCounts(counts))
	case withFolders:
		fmt.Fprintln(w, "No session of Claude Code, Codex, Gemini CLI, opencode or pi was found.")
	default:
		fmt.Fprintln(w, "No session was held in this folder; --all looks at every folder.")
	}
}

func age(modified time.Time) string {
	const day = 24 * time.Hour
	d := time.Since(modified)
	switch {
	case modified.IsZero():
		return ""
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h ago", d/time.Hour)
	}
	return fmt.Sprintf("%d days ago", d/day)
}
