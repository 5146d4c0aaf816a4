package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/provider"
)

// alwaysLines returns, for each upstream and model, the "always:" line of YAML that would have
// prevented its refusals. Steps that cannot be applied in advance are named in a YAML comment.
func alwaysLines(lessons []provider.Lesson) string {
	stepsFor := make(map[string][]string)
	for _, l := range lessons {
		if len(l.Steps) > 0 {
			target := oneLine(strings.TrimSpace(l.Host + " " + l.Model))
			stepsFor[target] = append(stepsFor[target], l.Steps...)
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
			if slices.Contains(allowed, step) {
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
			fmt.Fprintf(&out, "# Only recovery can take %s.\n", oneLine(strings.Join(others, ", ")))
		}
	}
	return out.String()
}
