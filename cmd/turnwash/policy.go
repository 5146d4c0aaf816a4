package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy (--url URL | --provider P [--api A] [--model M]) [flags]",
		Short: "List the rules that a target gets, in order",
		Example: `  turnwash policy --provider anthropic --model claude-sonnet-4-6
  turnwash policy --minimal --url https://api.openai.com/v1/responses`,
		Args: cobra.NoArgs,
	}
	bindJob(cmd, func(job job, _ []string) error {
		if job.noAPI != nil {
			return job.noAPI
		}
		if job.target.Provider == "" && job.target.API == "" {
			return errors.New("policy needs a target: give --url, --provider or --api")
		}
		rules := provider.Preset(job.target, job.opts...).Rules()
		// A rule may run twice in a row: to mend faults, and then to tidy.
		rules = slices.CompactFunc(rules, func(a, b chain.Rule) bool {
			return a.Name == b.Name && a.Summary == b.Summary && a.Scope == b.Scope
		})
		out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		list := func(heading string, scope chain.Scope) {
			fmt.Fprintf(out, "%s for %s:\n", heading, describeTarget(job.target))
			for _, rule := range rules {
				if rule.Scope == chain.Everywhere || rule.Scope == scope {
					fmt.Fprintf(out, "  %s\t%s\n", rule.Name, rule.Summary)
				}
			}
		}
		list("Requests", chain.Requests)
		list("\nSessions", chain.Sessions)
		return out.Flush()
	})
	return cmd
}
