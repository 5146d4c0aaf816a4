package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/provider"
)

func lessonsCommand() *cobra.Command {
	var forget []string
	var forgetAll, asJSON bool
	cmd := &cobra.Command{
		Use:   "lessons [flags] [FILE]",
		Short: "List or forget what recovery has learned",
		Long: `Lessons lists what recovery has learned in a file that --lessons named, or with no
argument in the one that run keeps: for each refused conversation, the steps that it
gets, or that are only suspected until they cure a second turn. A proxy that is running
notices at once when a lesson is forgotten. That conversation then goes out unchanged again.

After the list it prints, for each upstream and model, the line for the proxy's
--config file that would have prevented these refusals.`,
		Example: `  turnwash lessons
  turnwash lessons --forget 3fa85f64 lessons.json
  turnwash lessons --forget-all lessons.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := config.DefaultLessons()
			if len(args) > 0 {
				path = args[0]
			} else if err != nil {
				return err
			}
			lessons, err := provider.ReadLessons(path)
			switch {
			case err != nil:
				return err
			case forgetAll || forget != nil:
				return forgetLessons(cmd.OutOrStdout(), path, lessons, forget)
			case asJSON:
				for _, l := range lessons {
					_ = printJSON(cmd.OutOrStdout(), l)
				}
				return nil
			}
			return listLessons(cmd.OutOrStdout(), path, lessons)
		},
	}
	cmd.Flags().StringSliceVar(&forget, "forget", nil, "forget the lessons whose `ids` start like this")
	cmd.Flags().BoolVar(&forgetAll, "forget-all", false, "forget every lesson")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each lesson")
	cmd.MarkFlagsMutuallyExclusive("forget", "forget-all", "json")
	return cmd
}

func listLessons(w io.Writer, path string, lessons []provider.Lesson) error {
	if len(lessons) == 0 {
		_, err := fmt.Fprintf(w, "%s: no lessons\n", oneLine(path))
		return err
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "ID\tHOST\tMODEL\tEXPIRES\tSTEPS")
	for _, l := range lessons {
		steps := l.Steps
		if l.Exhausted {
			steps = append(steps, "(no form of the history passed)")
		} else if l.Suspected {
			steps = append(steps, "(only suspected)")
		}
		expires, names := l.Expires.Local().Format(time.DateTime+" MST"), oneLine(strings.Join(steps, ", "))
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", l.ID, oneLine(l.Host), oneLine(l.Model), expires, names)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, alwaysLines(lessons))
	return err
}

// forgetLessons deletes the lessons whose ids start with one of the prefixes, or all lessons if prefixes is nil.
func forgetLessons(w io.Writer, path string, lessons []provider.Lesson, prefixes []string) error {
	var ids []string
	for _, l := range lessons {
		if prefixes == nil || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(l.ID, p) }) {
			ids = append(ids, l.ID)
		}
	}
	for _, prefix := range prefixes {
		if prefix == "" {
			return errors.New("--forget: an id is empty; --forget-all forgets every lesson")
		}
		if !slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, prefix) }) {
			return fmt.Errorf("--forget: %s has no lesson %q", path, prefix)
		}
	}
	if err := provider.ForgetLessons(path, ids...); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s forgotten\n", count(len(ids), "lesson"))
	return err
}

// alwaysLines returns, for each upstream and model, the "always:" line of YAML that would have
// prevented its refusals. Steps that cannot or should not be applied in advance are named in a YAML comment.
func alwaysLines(lessons []provider.Lesson) string {
	stepsFor := make(map[string][]string)
	var lossy []string
	for _, l := range lessons {
		if len(l.Steps) > 0 && !l.Suspected {
			target := oneLine(strings.TrimSpace(l.Host + " " + l.Model))
			stepsFor[target], lossy = append(stepsFor[target], l.Steps...), append(lossy, l.Lossy...)
		}
	}
	if len(stepsFor) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\nTo spare these refusals, put the line in the upstream's route. " +
		"It changes every conversation there.\n")
	allowed := provider.AlwaysNames()
	for _, target := range slices.Sorted(maps.Keys(stepsFor)) {
		var always, others []string
		for _, step := range slices.Compact(slices.Sorted(slices.Values(stepsFor[target]))) {
			// One conversation is no reason to take something from all the others.
			if slices.Contains(allowed, step) && !slices.Contains(lossy, step) {
				always = append(always, step)
			} else {
				others = append(others, step)
			}
		}
		fmt.Fprintf(&out, "\n# %s\n", target)
		if always != nil {
			fmt.Fprintf(&out, "always: [%s]\n", strings.Join(always, ", "))
		}
		if others != nil {
			fmt.Fprintf(&out, "# Leave to recovery: %s.\n", oneLine(strings.Join(others, ", ")))
		}
	}
	return out.String()
}
