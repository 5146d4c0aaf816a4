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
// counts as unset, since deployment templates turn a missing value into an empty one.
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

// misspeltVariables returns a warning for each TURNWASH_ variable that looks like a typo. Unknown variables
// cannot be errors, because Kubernetes sets TURNWASH_PORT and others for a service called turnwash.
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
			warning := fmt.Sprintf("the variable %s is not known, and is ignored; did you mean %s?", name, meant)
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
