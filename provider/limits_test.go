package provider_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/provider"
)

func repeated(unit string, n int) string { return strings.TrimSuffix(strings.Repeat(unit+",", n), ",") }

func TestWhatARequestBecomesIsLimited(t *testing.T) {
	t.Parallel()
	for of, messages := range map[string]string{
		"JSON values":          repeated("0", limits.Values),
		"messages and results": repeated("{}", limits.Turns+1),
		"blocks":               `{"role":"user","content":[` + repeated("{}", limits.Blocks+1) + `]}`,
		"faults to repair":     `{"role":"assistant","tool_calls":[` + repeated("{}", limits.Changes+1) + `]}`,
	} {
		_, _, err := provider.Sanitize(t.Context(), nil, []byte(chatWith("m", "", messages)), provider.Target{API: provider.ChatCompletions})
		var limit *codec.LimitError
		require.ErrorAs(t, err, &limit, of)
		assert.Equal(t, of, limit.Of)
	}
}

func TestValuesInArgumentsDoNotCount(t *testing.T) {
	t.Parallel()
	call := `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{"content":[` + repeated("0", limits.Values) + `]}}]}`
	out, _ := fix(t, messagesURL, claude("", ask+","+call))
	assert.Contains(t, out, "tool_result")
}

func TestTheLargestRealRequestIsWithinTheLimits(t *testing.T) {
	t.Parallel()
	round := `{"role":"assistant","content":[{"type":"text","text":"r"},{"type":"tool_use","id":"a.1","name":"f","input":{}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a.1","content":[{"type":"text","text":"1"}]}]}`
	out, _ := fix(t, messagesURL, claude("", ask+","+repeated(round, 50_000)))
	assert.NotContains(t, out, "a.1")
}

func TestWhatASessionBecomesIsLimited(t *testing.T) {
	t.Parallel()
	for of, lines := range map[string]string{
		"pieces of damage": strings.Repeat("x\n", 100_001),
		"blocks":           `{"type":"message","message":{"role":"user","content":[` + repeated("{}", 50_001) + `]}}`,
	} {
		_, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(storedSession()+lines), provider.Target{})
		var limit *codec.LimitError
		require.ErrorAs(t, err, &limit, of)
		assert.Equal(t, of, limit.Of)
	}
}

func TestALongNameMakesNoLongReport(t *testing.T) {
	_, report := trip(t, post(t, messagesURL, strings.NewReader(chatWith(strings.Repeat("é", 1<<20), "", ask))))
	assert.Less(t, len(report.Target.Model), 300)
	assert.True(t, utf8.ValidString(report.Target.Model))
}

func TestTheJSONOfAReportSaysWhyItWasSkipped(t *testing.T) {
	_, report := trip(t, post(t, messagesURL, strings.NewReader("{")))
	text, err := json.Marshal(report)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"skipped":"byte 1: malformed JSON`)
}
