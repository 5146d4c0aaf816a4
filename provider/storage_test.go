package provider_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func TestWhatIsStoredIsStableAndSuitsAnyProvider(t *testing.T) {
	healed := 0
	for _, s := range manyRequests(t) {
		out, report := s.sanitize(t, provider.ForStorage())
		for _, c := range report.Changes {
			isPairing := c.Rule == "pair-tool-calls" && (c.Action == chain.Moved || c.Action == chain.Dropped || c.Problem == "the call has no result")
			assert.True(t, isPairing || c.Rule == "lone-surrogates", "%s: %v", s.name, c)
		}
		if report.Changed() {
			healed++
		}
		elsewhere, _ := s.sanitize(t, provider.ForStorage(), provider.WithTarget(provider.Target{Provider: "mistral", Model: "mistral-large"}))
		assert.Equal(t, string(out), string(elsewhere), s.name)
		_, again := sample{s.name, s.target, out}.sanitize(t, provider.ForStorage())
		assert.Empty(t, again.Changes, "%s\n%s\n%s", s.name, s.body, out)
	}
	assert.Greater(t, healed, 300)
}

func TestStorageLeavesWhatOnlySomeProvidersMind(t *testing.T) {
	for name, messages := range map[string]string{
		"rows of one role": ask + "," + parallelResults,
		"a last reply":     ask + "," + reply,
		"an orphan":        ask + "," + reply + "," + resultA,
		"a misspelled id":  ask + "," + twoCalls + "," + resultA + "," + strings.Replace(resultB, `"b"`, `"b."`, 1),
		"a foreign id":     strings.ReplaceAll(parallelResults, `"a"`, `"a.1|x"`),
		"unsigned thought": ask + `,{"role":"assistant","content":[{"type":"thinking","thinking":"t"},{"type":"text","text":""}]},` + ask,
		"a large image": `{"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + widePNG(t,
			8200) + `"}}]}`,
	} {
		body := claude("", messages)
		out, _ := fix(t, messagesURL, body, provider.ForStorage(), provider.WithBudget(provider.Budget{Tokens: 1}), provider.Always("short-ids"))
		assert.Equal(t, body, out, name)
	}
}

func TestStorageMovesAResultBackWithoutAFiller(t *testing.T) {
	out, _ := fix(t, messagesURL, claude("", ask+","+twoCalls+","+resultA+","+reply+","+resultB), provider.ForStorage())
	assert.Regexp(t, `"tool_use_id":"a".*"tool_use_id":"b".*"content":"r"}]}$`, out)
}

func TestAChangeNamesItsCall(t *testing.T) {
	long := strings.Repeat("é", 500)
	for name, c := range map[string]struct{ messages, rule, id, tool string }{
		"a lost result":      {twoCalls + "," + resultA, "pair-tool-calls", "b", "g"},
		"a displaced result": {twoCalls + "," + resultA + "," + reply + "," + ask + "," + resultB, "pair-tool-calls", "b", "g"},
		"a duplicate":        {twoCalls + "," + resultA + "," + resultB + "," + resultA, "pair-tool-calls", "a", "f"},
		"an orphan":          {reply + "," + resultA, "pair-tool-calls", "a", ""},
		"a rewritten id":     {strings.ReplaceAll(twoCalls+","+resultA+","+resultB, `"a"`, `"a.1"`), "call-ids", "a.1", "f"},
		"text in a result":   {twoCalls + "," + resultA + "," + strings.Replace(resultB, `"2"`, `[{"type":"text","text":""}]`, 1), "blank-text", "b", "g"},
		"a long name":        {strings.Replace(twoCalls, `"g"`, `"x`+long+`"`, 1) + "," + resultA, "pair-tool-calls", "b", "x" + long[:126] + "…"},
		"an id of no string": {strings.Replace(twoCalls, `"b"`, `{"text":"SECRET"}`, 1) + "," + resultA, "pair-tool-calls", "", "g"},
		"no call":            {ask, "merge-user-turns", "", ""},
	} {
		_, report := fix(t, messagesURL, claude("", ask+","+c.messages))
		require.Contains(t, faultsByRule(report), c.rule, name)
		for _, change := range report.Changes {
			// The change that labels an orphaned result names no call, because the result has become user
			// text by then.
			if change.Rule == c.rule && !strings.HasSuffix(change.Fix, "label it so") {
				assert.Equal(t, [2]string{c.id, c.tool}, [2]string{change.CallID, change.Tool}, "%s: %v", name, change)
			}
		}
	}
}
