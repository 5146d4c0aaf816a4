package provider_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func TestValidateFindsEveryWrongName(t *testing.T) {
	own := chain.Rule{Name: "own", Middleware: func(next chain.Stage) chain.Stage { return next }}
	require.NoError(t, provider.Validate())
	require.NoError(t, provider.Validate(
		provider.Without(provider.RuleNames()...), provider.Without("recovery", "short-ids"), provider.Always(provider.AlwaysNames()...),
		provider.WithRulesBefore("call-ids", own), provider.WithRulesAfter("own", own)))

	err := provider.Validate(provider.Without("call-id"), provider.Always("cut", "short-id"), provider.WithRulesBefore("pairing", own),
		provider.WithRulesAfter("last", own))
	require.Error(t, err)
	for _, name := range []string{`"call-id"`, `"cut"`, `"short-id"`, `"pairing"`, `"last"`} {
		assert.Contains(t, err.Error(), name)
	}
}
