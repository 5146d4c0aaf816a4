package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

const variablePrefix = "TURNWASH_"

// variableFor returns the name of a flag's variable, such as TURNWASH_LOG_LEVEL.
func variableFor(flag string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// variableSettings returns a setting for each flag whose variable is set. An empty variable
// counts as unset, since that is what a template makes of a missing value.
func variableSettings(flags *pflag.FlagSet) (settings []setting) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := variableFor(flag.Name)
		text := strings.TrimSpace(os.Getenv(name))
		if text == "" {
			return
		}
		texts := []string{text}
		if takesList(flag) {
			texts = splitList(text)
		}
		settings = append(settings, setting{flag.Name, origin(name), origin(name).values(texts...)})
	})
	return settings
}

// misspeltVariables returns a warning for each variable that is nearly a flag's. It is no
// error, since Kubernetes sets TURNWASH_PORT and others for a service of that name.
func misspeltVariables(flags *pflag.FlagSet) (warnings []string) {
	const mostEdits = 2
	var known []string
	for _, name := range flagNames(flags) {
		known = append(known, variableFor(name))
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, variablePrefix) {
			continue
		}
		if meant, distance := nearest(name, known); distance > 0 && distance <= mostEdits {
			warnings = append(warnings, fmt.Sprintf("the variable %s is not known, and is ignored; did you mean %s?", name, meant))
		}
	}
	return warnings
}
