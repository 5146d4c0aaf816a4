package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/provider"
)

// addCompletions lets a shell complete the names that flags take, in every command that has them.
func addCompletions(root *cobra.Command) {
	completions := map[string]cobra.CompletionFunc{
		"provider":   completer(provider.Names(), false),
		"api":        completer(splitList(apiNames), false),
		"log-format": completer(logFormats, false),
		"log-level":  completer(logLevels, false),
		"without":    completer(withoutNames(), true),
		"always":     completer(provider.AlwaysNames(), true),
		"step":       completer(provider.StepNames(), true),
	}
	for _, cmd := range root.Commands() {
		for name, complete := range completions {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // it fails only if the command lacks the flag
		}
	}
}

// completer completes one of the names. For a comma-separated list it completes the last item, and
// omits the names that are already in the list.
func completer(names []string, isList bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		earlier := ""
		if isList {
			earlier = typed[:strings.LastIndex(typed, ",")+1]
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if strings.HasPrefix(earlier+name, typed) && !slices.Contains(splitList(earlier), name) {
				offers = append(offers, earlier+name)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
