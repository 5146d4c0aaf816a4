package catalog

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// A Rule is a built-in rule that a format, family or server lists in [Profile.Rules]. It suits a rule whose
// parameters are all known here. A rule that depends on the caller's options, or on several parts of the
// profile, is a row in provider/table.go instead.
type Rule struct {
	// These are as in [chain.Rule].
	Name, Summary string
	Scope         chain.Scope
	When          Condition
	Middleware    chain.Middleware
	// Before names the rule in provider/table.go that this rule runs ahead of. If it is empty the rule runs last.
	Before string
}

// AllRules returns every rule that some format, family or server lists.
func AllRules() (rules []Rule) {
	for _, needs := range allNeeds() {
		for i := range needs {
			n := &needs[i]
			rules = slices.Concat(rules, n.refuses.Rules, n.prefers.Rules, n.tolerates.Rules)
		}
	}
	return rules
}

// allNeeds returns every list of needs in the catalog.
func allNeeds() [][]need {
	lists := [][]need{everyTarget, everyFormat}
	for _, f := range Formats {
		lists = append(lists, f.needs)
	}
	for i := range families {
		lists = append(lists, families[i].needs)
	}
	for i := range servers {
		lists = append(lists, servers[i].shared, servers[i].needs)
	}
	return lists
}
