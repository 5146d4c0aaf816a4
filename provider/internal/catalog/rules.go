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
	for _, n := range allNeeds() {
		rules = slices.Concat(rules, n.refuses.Rules, n.prefers.Rules, n.tolerates.Rules)
	}
	return rules
}

func allNeeds() []need {
	needs := slices.Concat(everyTarget, everyFormat)
	for _, f := range Formats {
		needs = append(needs, f.needs...)
	}
	for i := range families {
		needs = append(needs, families[i].needs...)
	}
	for i := range servers {
		needs = append(needs, servers[i].needs...)
	}
	return needs
}
