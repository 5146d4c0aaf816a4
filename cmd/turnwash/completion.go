package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
)

// addCompletions lets a shell complete the names that flags take, in every command that has them.
func addCompletions(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		for flag, names := range config.Choices {
			_ = cmd.RegisterFlagCompletionFunc(flag, completer(names)) // it fails only if the command lacks the flag
		}
	}
}

// completer completes the last item of a comma-separated list, and omits the names that are already in the list.
func completer(names func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names()))) {
			if strings.HasPrefix(earlier+name, typed) && !strings.Contains(","+earlier, ","+name+",") {
				offers = append(offers, earlier+name)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
