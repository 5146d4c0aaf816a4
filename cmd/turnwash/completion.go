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
		"provider":   completeName(provider.Names()),
		"api":        completeName(splitList(apiNames)),
		"log-format": completeName(logFormats),
		"log-level":  completeName(logLevels),
		"without":    completeList(withoutNames()),
		"always":     completeList(provider.AlwaysNames()),
		"step":       completeList(provider.StepNames()),
	}
	for _, cmd := range root.Commands() {
		for name, complete := range completions {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // it fails only if the command lacks the flag
		}
	}
}

func completeName(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeList completes the last name of a comma-separated list, and omits the names already in the list.
func completeList(names []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var lists []string
		for _, name := range names {
			if !slices.Contains(splitList(earlier), name) {
				lists = append(lists, earlier+name)
			}
		}
		return startingWith(typed, lists), cobra.ShellCompDirectiveNoFileComp
	}
}

func startingWith(prefix string, names []string) []string {
	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	return slices.DeleteFunc(sorted, func(name string) bool { return !strings.HasPrefix(name, prefix) })
}
