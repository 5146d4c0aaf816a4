package fuzz

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
)

// invariant returns the part of a line that repair must not change, or false if the line is not a
// valid record. It leaves out the links to other records. It also leaves out the content of a user
// turn or a failed turn if that content has no letter, since repair may replace blank content.
func invariant(line string) (string, bool) {
	var record map[string]any
	if json.Unmarshal([]byte(line), &record) != nil || record == nil {
		return "", false
	}
	for _, link := range []string{"parentId", "appendParentId", "targetId", "firstKeptEntryId", "firstKeptEntryIndex"} {
		delete(record, link)
	}
	if record["type"] == "message" {
		message, _ := record["message"].(map[string]any)
		role, _ := message["role"].(string)
		if !strings.ContainsAny(role, letters) {
			return "", false
		}
		if (role == "user" || message["stopReason"] == "error") && !hasLetter(message["content"]) {
			delete(message, "content")
		}
	}
	kept, err := json.Marshal(record)
	return string(kept), err == nil
}

const letters, repairFiller = "abcdefghijklmnopqrstuvwxyz", "0"

func hasLetter(content any) bool {
	switch content := content.(type) {
	case string:
		return strings.ContainsAny(content, letters)
	case []any:
		return slices.ContainsFunc(content, hasLetter)
	case map[string]any:
		return hasLetter(content["text"])
	}
	return false
}

func invariants(file string) (kept []string) {
	for line := range strings.Lines(file) {
		if record, ok := invariant(line); ok {
			kept = append(kept, record)
		}
	}
	return kept
}

// FuzzRepair checks that no valid record is lost, and that a second run writes nothing.
func FuzzRepair(f *testing.F) {
	const (
		a = `{"type":"message","id":"a","parentId":null,"message":{"role":"user","content":"hi"}}`
		b = `{"type":"message","id":"b","parentId":"a","message":{"role":"assistant","content":[],"stopReason":"error"}}`
		c = `{"type":"message","id":"c","parentId":"b","message":{"role":"user","content":[{"type":"text","text":" "}]}}`
		k = `{"type":"compaction","id":"k","parentId":"c","summary":"s","firstKeptEntryId":"b","firstKeptEntryIndex":3}`
		l = `{"type":"leaf","id":"l","parentId":"k","targetId":"b","appendParentId":"b"}`
	)
	for _, lines := range [][]string{{a, b, c, k, l}, {a, b[:50], c, k, l, ""}, {a[:9], b[:20] + c, k + l}, {a + "\r", "\x00\x00" + b, c[:60] + "\x00", k}} {
		f.Add(strings.Join(lines, "\n"), false)
		f.Add(strings.Join(lines, "\n"), true)
	}
	f.Fuzz(func(t *testing.T, records string, flat bool) {
		before := `{"type":"session","id":"s","version":` + map[bool]string{true: "1", false: "3"}[flat] + "}\n" + records
		path, opts := filepath.Join(t.TempDir(), "s.jsonl"), session.RepairOptions{FailedTurn: repairFiller, BlankTurn: repairFiller}
		require.NoError(t, os.WriteFile(path, []byte(before), 0o600))
		requireLinear(t, []byte(before), fixedCost, func() { _, _ = session.Repair(t.Context(), path, session.RepairOptions{DryRun: true}) })
		report, err := session.Repair(t.Context(), path, opts)
		require.NoError(t, err)
		after := string(readFile(t, path))
		require.Equal(t, after != before, report.Repaired)
		for line := range strings.Lines(after) {
			require.True(t, strings.TrimSpace(line) == "" || json.Valid([]byte(line)), "not JSON: %q", line)
		}
		rest := invariants(after)
		for _, record := range invariants(before) {
			at := slices.Index(rest, record)
			require.NotEqual(t, -1, at, "lost or out of order: %s", record)
			rest = rest[at+1:]
		}

		report, err = session.Repair(t.Context(), path, opts)
		require.NoError(t, err)
		require.Zero(t, report, "second run")
		require.Equal(t, after, string(readFile(t, path)))
	})
}
