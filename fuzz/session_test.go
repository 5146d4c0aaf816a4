package fuzz

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// FuzzSession fuzzes sessions in pi's format.
func FuzzSession(f *testing.F) {
	addSession(f, "session.jsonl", `{"type":"message","id":"y","parentId":"never written",`+
		`"message":{"role":"system","content":"s","sections":{"a":"b"},"toolsAdded":[{"name":"ls"}]}}
{"type":"message","id":"z","parentId":"y","message":{"role":"assistant","content":[]}}
{"type":"context_edit","id":"e","parentId":"z","targetId":"z","replacement":{"content":"new"}}
{"type":"reset","id":"r","parentId":"e","firstKeptEntryId":"z"}`)
	f.Add([]byte(`{"type":"session","id":"v1"}
{"type":"message","message":{"role":"hookMessage","content":"hi"}}
{"type":"compaction","summary":"so far","firstKeptEntryIndex":1}
{"type":"message","message":{"role":"toolResult","tool_use_id":"a|b","content":{"type":"text","text":" "}}}`), uint8(0))
	f.Fuzz(checkSession)
}

func FuzzClaudeCode(f *testing.F) {
	addSession(f, "claude-code.jsonl", `{"parentUuid":null,"type":"system","uuid":"k",`+
		`"compactMetadata":{"preservedSegment":{"headUuid":"a1","tailUuid":"a4","anchorUuid":"s"}}}
{"parentUuid":"k","type":"user","uuid":"s","message":{"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":""}}]}}
{"parentUuid":"s","type":"assistant","uuid":"torn","mess
{"parentUuid":"torn","type":"assistant","uuid":"e","isApiErrorMessage":true,"message":{}}
{"parentUuid":"never written","type":"user","uuid":"x","isSidechain":true,"message":{"content":"x"}}`)
	f.Fuzz(func(t *testing.T, stored []byte, target uint8) {
		checkSession(t, stored, target)
		path := filepath.Join(t.TempDir(), "s.jsonl")
		require.NoError(t, os.WriteFile(path, stored, 0o600))
		if _, err := session.Repair(t.Context(), path, session.RepairOptions{}); err != nil {
			require.Equal(t, stored, readFile(t, path))
			return
		}
		// The second run is refused if every record was torn.
		report, _ := session.Repair(t.Context(), path, session.RepairOptions{})
		require.Empty(t, report.Changes, "second run")
	})
}

func FuzzCodex(f *testing.F) {
	addSession(f, "codex.jsonl", `{"type":"compacted","payload":{"replacement_history":[`+
		`{"role":"user","content":[{"type":"input_image","image_url":"data:image/png;base64,"}]},{"type":"compaction"}]}}
{"type":"message","role":"user","content":"bare"}
{"type":"response_item","payload":{"type":"web_search_call","action":{}}}
{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":1}}`)
	f.Fuzz(checkSession)
}

func FuzzGeminiCLI(f *testing.F) {
	addSession(f, "gemini-cli.jsonl", `{"$set":{"messages":[{"id":"a","type":"user","content":["a",{"fileData":{"mimeType":"image/png","fileUri":"gs://a"}}]}]}}
{"id":"b","type":"gemini","content":{"functionCall":{"name":"ls"}},"toolCalls":[{"id":"c","name":"ls","result":"r"}]}
{"$patch":{"id":"a","content":"/a","removeIds":["x"],"orderIds":["b","a"]}}
{"id":"torn","ty`)
	addSession(f, "gemini-cli.json", "}")
	f.Fuzz(checkSession)
}

func FuzzOpencode(f *testing.F) {
	addSession(f, "opencode.json", "}")
	f.Add([]byte(`{"info":{"id":"ses_1","revert":{"messageID":"d","partID":"p"}},"messages":[
{"info":{"id":"a","role":"user","model":{"providerID":"openai","modelID":"gpt-5"}},"parts":[{"type":"file","mime":"image/png","url":"https://a.test"}]},
{"info":{"id":"b","role":"user"},"parts":[{"type":"compaction","tail_start_id":"a"}]},
{"info":{"id":"c","role":"assistant","parentID":"b","summary":true,"finish":"stop","providerID":"openai","modelID":"gpt-5"},
"parts":[{"type":"reasoning","text":"r","metadata":{"openai":{"itemId":"rs_1","reasoningEncryptedContent":"e"}}},{"type":"tool","state":{"status":"error"}}]},
{"info":{"id":"d","role":"assistant","error":{"name":"MessageAbortedError"}},"parts":[{"type":"text","text":"t"},{"id":"p"}]}]}`), uint8(0))
	f.Fuzz(checkSession)
}

// addSession adds a sample file to the seed corpus, both alone and followed by some rarer records.
func addSession(f *testing.F, name, rarer string) {
	f.Helper()
	sample := readFile(f, "../testdata/"+name)
	for i := range routes {
		f.Add(sample, uint8(i))
		f.Add(slices.Concat(sample, []byte(rarer)), uint8(i))
	}
}

// checkSession requires that sanitizing and replaying a session each give either valid JSON or an
// error with a position.
func checkSession(t *testing.T, stored []byte, target uint8) {
	t.Helper()
	requireLinear(t, stored, fixedCost, func() {
		_, _ = provider.SanitizeSession(t.Context(), io.Discard, bytes.NewReader(stored), targetAt(target), fewPixels)
	})
	var out bytes.Buffer
	if _, err := provider.SanitizeSession(t.Context(), &out, bytes.NewReader(stored), targetAt(target)); err != nil {
		var located *codec.SyntaxError
		require.ErrorAs(t, err, &located)
		return
	}
	for line := range bytes.Lines(out.Bytes()) {
		require.True(t, json.Valid(line), "%s", line)
	}
	body, _, err := provider.Replay(t.Context(), nil, bytes.NewReader(stored), targetAt(target), provider.Continuation{})
	require.NoError(t, err)
	require.True(t, json.Valid(body), "%s", body)
}
