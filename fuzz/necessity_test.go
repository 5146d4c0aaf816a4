package fuzz

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// unseenByFakes lists the rules that can be switched off without any fake provider refusing a
// request. The tests of package provider cover those rules instead.
var unseenByFakes = []string{
	"lost-markers", "thought-first",
	"bookkeeping-turns", "cut-off-reasoning", "malformed-calls", "foreign-reasoning", "signature-spelling",
	"compacted-thinking", "stream-errors", "provenance", "merge-user-turns", "earlier-reasoning",
	"blank-system", "separate-text", "drop-call-ids",
	"missing-role", "plain-items", "split-calls", "prompt-before-calls",
	"fit-tokens", "clip-results", "keep-images", "media-count", "request-size", "document-size", "before-fallback",
}

// This test shows that the property tests can fail. When any rule outside unseenByFakes is switched
// off, a strict fake provider must refuse some request that it otherwise accepts.
func TestEachRuleIsMissedWhenSwitchedOff(t *testing.T) {
	t.Parallel()
	type sample struct {
		route
		body []byte
	}
	var samples []sample
	eachCase(t, func(body []byte, r route) { samples = append(samples, sample{r, body}) })
	samples = append(samples, sample{
		route{url: "http://gpu.local:8000/v1/chat/completions"},
		[]byte(`{"model":"gemma-3-27b","messages":[{"role":"user","content":"hi"},{"role":"system","content":"late"}]}`),
	})
	samples = append(samples, sample{
		route{url: "http://localhost:11434/api/chat"},
		[]byte(`{"model":"m","messages":[{"role":"user","content":[{"type":"text","text":"hi"}]}]}`),
	})
	for _, r := range routes {
		for seed := range uint64(10) {
			samples = append(samples, sample{r, r.request(t, slices.Concat(generate(seed, r.target().API).episodes...))})
		}
	}
	accepted := make(map[string]bool) // by URL and body; most rules change nothing in most samples
	for _, s := range samples {
		out, _ := s.sanitize(t, s.body)
		require.NoError(t, s.check(out), "%s", out)
		accepted[s.url+string(out)] = true
	}
	for _, name := range provider.RuleNames() {
		missed := slices.ContainsFunc(samples, func(s sample) bool {
			out, _ := s.sanitize(t, s.body, provider.Without(name))
			return !accepted[s.url+string(out)] && s.check(out) != nil
		})
		assert.Equal(t, !slices.Contains(unseenByFakes, name), missed,
			"%s belongs in unseenByFakes if and only if no fake provider refuses a request without it", name)
	}
}
