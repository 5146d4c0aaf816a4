package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func TestACopySupersedesItsOriginal(t *testing.T) {
	for name, agent := range agentFiles {
		t.Run(name, func(t *testing.T) {
			home, project := scratchHome(t)
			agent.save(t, home, project, "original", stuckTurns...)
			first := heal(t)
			assert.Equal(t, exitDone, turnwash(t, "", "doctor").code)
			assert.Equal(t, exitUnusable, turnwash(t, "", "heal").code)
			again := heal(t, "original")
			assert.Equal(t, healed{ID: first.ID, Path: first.Path, Resume: first.Resume, Existing: true}, again)

			// Another treatment starts from the original, and supersedes the first copy.
			second := heal(t, "--rewind", "1", "original")
			assert.Equal(t, map[string]string{"original": "healed", first.ID: "healed", second.ID: "sound"}, states(t))

			// A refused prompt does not bring the original back, and work in the copy is never left behind.
			agent.save(t, home, project, "original", append(stuckTurns, "> again", staleError)...)
			worked := agent.save(t, home, project, second.ID, "> q", "< r", "> LATER", "< r", "> q", staleError)
			require.NoError(t, os.Rename(worked, second.Path))
			assert.Contains(t, read(t, heal(t, "--step", "short-ids", "original").Path), "LATER")

			agent.save(t, home, project, "original", append(stuckTurns, "> q", "< a new reply")...)
			assert.Equal(t, "sound", states(t)["original"])
		})
	}
}

func TestHealSaysWhereTheCopyIs(t *testing.T) {
	for name, agent := range agentFiles {
		t.Run(name, func(t *testing.T) {
			home, project := scratchHome(t)
			t.Setenv("COLUMNS", "30") // a path is never wrapped
			path := agent.save(t, home, project, "original", stuckTurns...)
			assert.NotContains(t, turnwash(t, "", "heal", "--dry-run", path).stdout, "The copy is in")
			first, again := turnwash(t, "", "heal", path), turnwash(t, "", "heal", path)
			copied := heal(t, path).Path
			require.FileExists(t, copied)
			assert.Contains(t, first.stdout, "\nThe copy is in "+copied+"\n")
			assert.Contains(t, again.stdout, "\nThe copy is in "+copied+"\n")
		})
	}

	var out strings.Builder
	var imported provider.Healing
	imported.Agent, imported.ID = "opencode", "ses_1"
	printHealing(screen{Writer: &out}, &imported, account{}, "", nil)
	assert.Contains(t, out.String(), "\nThe copy is in the database of opencode, as ses_1\n")
}

func TestHealWritesNothingThatCannotHelp(t *testing.T) {
	home, project := scratchHome(t)
	agentFiles["pi"].save(t, home, project, "a", "> q", "! 400 Bad Request")
	got := turnwash(t, "", "heal")
	assert.Equal(t, exitFound, got.code)
	assert.Contains(t, got.stdout, "turnwash run -- pi --session")
	assert.NotContains(t, got.stdout, "cured")
	assert.NotContains(t, got.stdout, "The copy is in")
	assert.Equal(t, map[string]string{"a": "stuck"}, states(t))
}

func TestHealSaysWhatACopyStillLacks(t *testing.T) {
	home, project := scratchHome(t)
	agentFiles["codex"].save(t, home, project, "a", stuckTurns...)
	save(t, filepath.Join(home, ".codex", "state_5.sqlite"), "not a database")
	got := turnwash(t, "", "heal")
	assert.Equal(t, exitFound, got.code)
	assert.Contains(t, got.stdout, "The copy is incomplete: it lacks its rows of the table threads")
	assert.NotContains(t, got.stdout, "cured")
}

func TestHealSaysThatARewindIsNotEnough(t *testing.T) {
	home, project := scratchHome(t)
	long := "> " + strings.Repeat("word ", 9000)
	agentFiles["pi"].save(t, home, project, "a", long, "< r", "> q", "< r", long, "! 400 prompt is too long: 23000 tokens > 10000 maximum")
	h := heal(t, "--rewind", "1", "a")
	assert.Contains(t, h.Remaining, "longer than the model's context")
	assert.Equal(t, "cut", h.Next)
	assert.Empty(t, heal(t, "--fit", "a").Remaining)
}

func TestHealDoesNotCureABadKey(t *testing.T) {
	home, project := scratchHome(t)
	agentFiles["claude"].save(t, home, project, "a", "> q", "< r", "> q", "! API Error: 401 invalid x-api-key")
	assert.Contains(t, heal(t, "a").Remaining, "Sign in again")
}

func TestHealResumes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for Claude Code is a shell script")
	}
	home, project := scratchHome(t)
	require.NoError(t, os.Chmod(save(t, filepath.Join(home, "claude"), "#!/bin/sh\necho \"in $PWD: $*\"\nexit 7\n"), 0o700))
	agentFiles["claude"].save(t, home, project, "a", stuckTurns...)
	t.Chdir(home)
	got := turnwash(t, "", "heal", "--resume", "a")
	assert.EqualValues(t, 7, got.code)
	assert.Contains(t, got.stdout, "in "+project+": --resume "+heal(t, "a").ID)
}

// claudeRecord returns a line of Claude Code whose ids are one letter each.
func claudeRecord(id, parent, kind, members string) string {
	link := map[bool]string{true: "null", false: `"` + parent + `"`}[parent == ""]
	return fmt.Sprintf(`{"parentUuid":%s,"uuid":%q,"type":%q,"sessionId":"old",%s}`+"\n", link, id, kind, members)
}

func claudeSays(id, parent, kind, content string) string {
	reply := map[string]string{"assistant": `"id":"m","model":"claude-sonnet-4-6","usage":{"input_tokens":777},`}
	return claudeRecord(id, parent, kind, `"message":{`+reply[kind]+`"content":`+content+"}")
}

func TestAClaudeCopyKeepsWhatRefersToItsRecords(t *testing.T) {
	home, project := scratchHome(t)
	path := agentFiles["claude"].path(home, project, "old")
	output := save(t, filepath.Join(filepath.Dir(path), "old", "tool-results", "1.txt"), "long")
	save(t, filepath.Join(home, ".claude", "tasks", "old", "1.json"), "task")
	save(t, filepath.Join(home, ".claude", "todos", "old-agent-old.json"), "todo")
	save(t, path, claudeSays("a", "", "user", `"GONE"`)+
		claudeSays("b", "a", "assistant", `[{"type":"thinking","thinking":"unsigned"}]`)+
		claudeSays("c", "b", "assistant", `[{"type":"tool_use","id":"x:0","name":"Bash","input":{}}]`)+
		claudeSays("d", "c", "user", `[{"type":"tool_result","tool_use_id":"x:0","content":`+string(marshal(output))+`}]`)+
		`{"type":"content-replacement","sessionId":"old","replacements":[{"toolUseId":"x:0"}]}`+"\n"+
		claudeRecord("e", "", "system", `"compactMetadata":{"preservedSegment":{"headUuid":"b","anchorUuid":"f","tailUuid":"d"},`+
			`"preservedMessages":{"anchorUuid":"f","uuids":["b","lost","c","d"],"allUuids":["b","c","d"]}}`)+
		claudeRecord("f", "e", "user", `"isCompactSummary":true,"message":{"content":"THE SUMMARY"}`)+
		claudeSays("g", "f", "user", `"go on"`))
	assert.Regexp(t, "Summary of the earlier conversation\n +THE SUMMARY", turnwash(t, "", "history", "old").stdout)
	assert.Contains(t, turnwash(t, "", "heal", "--dry-run", "old").stdout, "  Fixed the id of 1 Bash call\n")

	h := heal(t, "old")
	copied := read(t, h.Path)
	assert.Empty(t, h.Remaining)
	assert.Contains(t, copied, `"uuids":["c","d"],"allUuids":["c","d"]`)
	assert.NotContains(t, copied, "x:0")
	assert.Contains(t, copied, "777")
	moved := filepath.Join(filepath.Dir(path), h.ID, "tool-results", "1.txt")
	assert.Contains(t, copied, string(marshal(moved)))
	assert.Equal(t, "long", read(t, moved))
	assert.Equal(t, "task", read(t, filepath.Join(home, ".claude", "tasks", h.ID, "1.json")))
	assert.Equal(t, "todo", read(t, filepath.Join(home, ".claude", "todos", h.ID+"-agent-"+h.ID+".json")))
	assert.NotContains(t, read(t, heal(t, "--fit", "old").Path), "777")
}

func TestARewindRevivesNoAbandonedBranch(t *testing.T) {
	home, project := scratchHome(t)
	path := save(t, agentFiles["claude"].path(home, project, "old"),
		claudeSays("a", "", "user", `"KEPT"`)+claudeSays("b", "a", "assistant", `"r"`)+
			claudeSays("c", "b", "user", `"ABANDONED"`)+claudeSays("d", "b", "user", `"REWOUND\nand more"`)+
			claudeRecord("e", "d", "attachment", `"attachment":{"type":"queued_command","prompt":"REWOUND"}`))
	assert.Contains(t, turnwash(t, "", "heal", "--dry-run", "--rewind", "1", path).stdout, "    > REWOUND and more\n")
	assert.NotRegexp(t, "ABANDONED|REWOUND", read(t, heal(t, "--rewind", "1", path).Path))
}

func TestHealReachesAnUnknownBlockInAResult(t *testing.T) {
	for _, block := range []string{`{"type":"novel","v":"KEPT"}`, `{"type":"tool_reference","tool_name":"KEPT"}`} {
		home, project := scratchHome(t)
		image := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + smallPNG(t) + `"}}`
		kind := strings.Split(block, `"`)[3]
		save(t, agentFiles["claude"].path(home, project, "old"), claudeSays("a", "", "user", "["+image+"]")+
			claudeSays("b", "a", "assistant", `[{"type":"tool_use","id":"x","name":"Bash","input":{}}]`)+
			claudeSays("c", "b", "user", `[{"type":"tool_result","tool_use_id":"x","content":[`+block+`]}]`)+
			claudeRecord("d", "c", "assistant", `"isApiErrorMessage":true,"message":{"content":"API Error: 400 `+
				`messages.2.content.0.tool_result.content.0: Input tag '`+kind+`' found using 'type' does not match any of the expected tags"}`))
		h := heal(t)
		assert.Equal(t, []string{"known-blocks"}, h.Steps)
		assert.NotContains(t, h.Next, "image")
		assert.Regexp(t, "(?s)iVBOR.*KEPT", read(t, h.Path))
		assert.NotContains(t, read(t, h.Path), `{"type":"`+kind)
	}
}

// codexThread stores a thread with numbered lines, and returns its path. The base is the text of the file that it
// continues, whose id is baseID.
func codexThread(t *testing.T, name, baseID, base string, turns ...string) string {
	t.Helper()
	home, project := os.Getenv("HOME"), filepath.Join(os.Getenv("HOME"), "project")
	id, _, _ := strings.Cut(name, "_")
	lines := strings.SplitAfter(read(t, agentFiles["codex"].save(t, home, project, name, turns...)), "\n")
	lines[0] = strings.Replace(lines[0], `"id":"`+name, `"id":"`+id, 1)
	if base != "" {
		lines[0] = strings.Replace(lines[0], `"cwd"`, fmt.Sprintf(`"history_base":{"thread_id":%q,"end_byte_offset":%d},"cwd"`, baseID, len(base)), 1)
	}
	for i := range lines {
		lines[i] = strings.Replace(lines[i], `"type"`, fmt.Sprintf(`"ordinal":%d,"type"`, i+strings.Count(base, "\n")), 1)
	}
	return save(t, agentFiles["codex"].path(home, project, name), strings.Join(lines, ""))
}

func TestACodexThreadIsReadWhole(t *testing.T) {
	scratchHome(t)
	first := codexThread(t, "one", "", "", "> FIRST", "< r")
	inherited := read(t, first)
	codexThread(t, "one", "", "", "> FIRST", "< r", "> REVERTED", "< r")
	reverted := codexThread(t, "one_two", "one", inherited, "> SECOND", "< r")
	codexThread(t, "fork", "two", read(t, reverted), "> THIRD", staleError)
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for _, path := range []string{first, reverted} {
		save(t, path+".zst", string(encoder.EncodeAll([]byte(read(t, path)), nil)))
		require.NoError(t, os.Remove(path))
	}
	assert.Equal(t, map[string]string{"one": "sound", "fork": "stuck"}, states(t))
	assert.Regexp(t, "(?s)FIRST.*SECOND", turnwash(t, "", "fix", reverted+".zst").stdout)
	for _, id := range []string{"fork", "one"} {
		copied := read(t, heal(t, id).Path)
		assert.Regexp(t, `(?s)^[^\n]*"ordinal":0,"type":"session_meta".*FIRST.*SECOND`, copied)
		assert.NotRegexp(t, `(?s)REVERTED|history_base|session_meta.*session_meta`, copied)
	}

	require.NoError(t, os.Remove(first+".zst"))
	assert.Contains(t, turnwash(t, "", "history", "fork").stderr, "the first part of the history is missing")
}

func TestAStaleSummaryGivesWayToWhatItReplaced(t *testing.T) {
	home, project := scratchHome(t)
	path := agentFiles["codex"].save(t, home, project, "a", "> q", "< EARLY", "> LATE", "< r", "> q",
		`! {"error":{"code":"invalid_encrypted_content"}}`)
	lines := strings.SplitAfter(read(t, path), "\n")
	const compacted = `{"timestamp":"t","type":"compacted","payload":{"replacement_history":[{"type":"compaction","encrypted_content":"SIGNED"}]}}` + "\n"
	save(t, path, strings.Join(slices.Insert(lines, 4, compacted), ""))
	require.NotContains(t, turnwash(t, "", "history", "a").stdout, "EARLY")
	h := heal(t)
	assert.Empty(t, h.Remaining)
	assert.NotContains(t, read(t, h.Path), "SIGNED")
	assert.Regexp(t, "(?s)EARLY.*LATE", turnwash(t, "", "history", h.ID).stdout)
}
