package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/provider"
)

// FuzzScanner compares the scanner and the splicing writer with encoding/json.
func FuzzScanner(f *testing.F) {
	eachCase(f, func(body []byte, _ route) { f.Add(body) })
	f.Add([]byte("{ \"messages\" : [ ] ,\r\n \"\\u0061\" : -0.5e+3 , \"b\":[{}, null] }\n"))
	f.Fuzz(func(t *testing.T, body []byte) {
		var members map[string]json.RawMessage
		wantErr := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &members)
		request, err := anthropic.Parse(body)
		if err != nil {
			var located *codec.SyntaxError
			require.ErrorAs(t, err, &located)
			require.LessOrEqual(t, located.Offset, int64(len(body)))
			require.True(t, wantErr != nil || members == nil || len(body) > codec.MaxDepth, "refused valid JSON: %v", err)
			return
		}
		defer request.Release()
		var malformed *json.SyntaxError
		if errors.As(wantErr, &malformed) {
			// The scanner does not validate the contents of strings in a request.
			require.Regexp(t, `in string|in \\u hex`, malformed.Error(), "took malformed JSON")
			return
		}
		require.NoError(t, wantErr)

		edit := chain.Once(func(tr *chain.Transcript) {
			tr.SetMember("added", chain.Quote("\"\n"), "test; add")
			tr.DeleteMember("model", "test; delete")
		})
		out, _, err := request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(chain.Rule{Name: "edit", Middleware: edit})})
		if err != nil || !utf8.Valid(body) || strings.Count(string(body), "added") > 0 {
			return
		}
		var got map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(bytes.TrimPrefix(out, []byte("\ufeff")), &got), "%s", out)
		delete(members, "model")
		members["added"] = json.RawMessage(`"\"\n"`)
		if !bytes.HasPrefix(members["messages"], []byte("[")) { // a lone message becomes a list of one
			delete(members, "messages")
			delete(got, "messages")
		}
		require.Equal(t, members, got)
	})
}

// FuzzSessionLine checks that a line of a session is reported as unreadable exactly when
// encoding/json refuses it.
func FuzzSessionLine(f *testing.F) {
	padding := strings.Repeat("long enough for the fast skipper ", 3)
	for _, text := range []string{`\n\"\\`, `\u00e9`, `\x`, `\u12`, "\x00", "\t", `\\x`} {
		f.Add(`"` + padding + text + padding + `"`)
		f.Add(`{"a":["` + padding + text + `"]}`)
	}
	f.Fuzz(func(t *testing.T, value string) {
		line := `{"type":"custom","data":` + value + `,"timestamp":"2026-01-05T10:00:00.000Z"}`
		if strings.Contains(line, "\n") || strings.Contains(value, "message") || len(line) > codec.MaxDepth {
			return
		}
		report, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(stored(nil)+line), provider.Target{})
		require.NoError(t, err)
		unreadable := slices.ContainsFunc(report.Changes, func(c chain.Change) bool { return c.Rule == "unreadable-lines" })
		require.Equal(t, !json.Valid([]byte(line)), unreadable)
	})
}
