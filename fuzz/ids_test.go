package fuzz

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// FuzzCallIDs sanitizes a request that has one tool call for each id in the fuzz input.
func FuzzCallIDs(f *testing.F) {
	f.Add("a_b,a-b,a_b,call_1|fc_2,functions.read:0,functions.read:0,functions.read:1,,Aa1Bb2Cc3,é")
	styles := []struct {
		target provider.Target
		fits   *regexp.Regexp
	}{
		{provider.Target{Provider: "mistral", API: provider.ChatCompletions}, regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)},
		{provider.Target{Provider: "openrouter", API: provider.ChatCompletions, Model: "anthropic/claude-opus-5"}, regexp.MustCompile(`^[\w-]+$`)},
		{provider.Target{Provider: "moonshot", API: provider.ChatCompletions}, regexp.MustCompile(`(?s)^.+$`)},
	}
	f.Fuzz(func(t *testing.T, list string) {
		ids := strings.Split(list, ",")
		for _, style := range styles {
			all := sanitizedIDs(t, style.target, ids)
			seen := make(map[string]bool)
			for _, id := range all {
				require.Regexp(t, style.fits, id)
				require.False(t, seen[id], "%q is used twice", id)
				seen[id] = true
			}
			require.Equal(t, all[:len(ids)/2], sanitizedIDs(t, style.target, ids[:len(ids)/2]), "ids depend on later turns")
			require.Equal(t, all, sanitizedIDs(t, style.target, all), "a second run changes ids")
		}
	})
}

// sanitizedIDs returns the ids that the calls have after sanitizing. It checks that each result
// still answers its own call.
func sanitizedIDs(t *testing.T, target provider.Target, ids []string) []string {
	t.Helper()
	body := []byte(`{"messages":[{"role":"user","content":"go"}`)
	for i, id := range ids {
		quoted, err := json.Marshal(id)
		require.NoError(t, err)
		body = fmt.Appendf(body, `,{"role":"assistant","tool_calls":[{"id":%s,"function":{"name":"f","arguments":"{}"}}]},`+
			`{"role":"tool","tool_call_id":%[1]s,"content":"%d"}`, quoted, i)
	}
	out, _, err := provider.Sanitize(t.Context(), nil, append(body, "]}"...), target)
	require.NoError(t, err)
	var request struct {
		Messages []struct {
			Content string
			Calls   []struct{ ID string } `json:"tool_calls"`
			CallID  string                `json:"tool_call_id"`
		}
	}
	require.NoError(t, json.Unmarshal(out, &request))
	require.Len(t, request.Messages, 1+2*len(ids))
	got := make([]string, len(ids))
	for i := range ids {
		call, result := request.Messages[1+2*i], request.Messages[2+2*i]
		require.Equal(t, call.Calls[0].ID, result.CallID)
		require.Equal(t, fmt.Sprint(i), result.Content)
		got[i] = result.CallID
	}
	return got
}
