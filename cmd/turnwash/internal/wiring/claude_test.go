//go:build unix

package wiring

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func claudeURL(host string) string { return `{"env":{"ANTHROPIC_BASE_URL":"https://` + host + `"}}` }

func TestClaudeUpstream(t *testing.T) {
	const user, project = "home/.claude/settings.json", "work/app/.claude/settings.json"
	both := files{user: claudeURL("user.example"), project: claudeURL("project.example")}
	checkAll(t, map[string]scenario{
		"the vendor":   {command: "claude", want: anthropicBase, note: "policy"},
		"the variable": {command: "claude", env: "ANTHROPIC_BASE_URL=https://env.example/a", want: "https://env.example/a", note: "turnwash heal"},
		"its state": {command: "claude", env: "ANTHROPIC_BASE_URL=https://env.example",
			files: files{"home/.claude.json": claudeURL("state.example")}, want: "https://state.example"},
		"a BOM and CRLF": {command: "claude", files: files{user: "\uFEFF" + claudeURL("user.example") + "\r\n"}, want: "https://user.example"},
		"another folder": {command: "claude", env: "CLAUDE_CONFIG_DIR=@/c",
			files: files{user: claudeURL("user.example"), "c/settings.json": claudeURL("c.example")}, want: "https://c.example"},
		"a misspelt name":  {command: "claude", files: files{user: `{"Env":{"ANTHROPIC_BASE_URL":"https://a.example"}}`}, want: anthropicBase},
		"the project":      {command: "claude -p hi", files: both, want: "https://project.example"},
		"an untrusted one": {command: "claude", files: both, note: "not trusted"},
		"a trusted one": {command: "claude",
			files: files{project: claudeURL("project.example"), "home/.claude.json": `{"projects":{"@/work":{"hasTrustDialogAccepted":true}}}`},
			want:  "https://project.example"},
		"fewer sources": {command: "claude -p hi --setting-sources=user", files: both, want: "https://user.example"},
		"the checkout's": {command: "claude -p hi",
			files: files{project: claudeURL("project.example"), "work/.claude/settings.local.json": claudeURL("local.example")}, want: "https://local.example"},
		"the main checkout's": {command: "claude -p hi",
			files: files{"work/app/.git": "gitdir: @/main/.git/worktrees/app\n", "main/.claude/settings.local.json": claudeURL("main.example")},
			want:  "https://main.example"},
		"the last flag": {command: "claude --settings " + claudeURL("a.example") + " --settings=" + claudeURL("b.example"), files: both,
			want: "https://b.example"},
		"an administrator's": {command: "claude", files: files{"etc/claude-code/managed-settings.d/1.json": claudeURL("admin.example")}, note: "administrator"},
		"a comment":          {command: "claude", files: files{user: "// SECRET\n{}"}, note: user},
		"UTF-16":             {command: "claude", files: files{user: "\xff\xfe{\x00}\x00"}, note: user},
		"a missing file":     {command: "claude --settings lost.json", note: "lost.json"},
		"Bedrock":            {command: "claude", files: files{user: `{"env":{"CLAUDE_CODE_USE_BEDROCK":1}}`}, note: "BEDROCK"},
		"in the background":  {command: "claude --resume x --bg", note: "outlive"},
		"its service":        {command: "claude agents", note: "outlive"},
		"a prompt like it":   {command: "claude -- --bg", want: anthropicBase},
	})
}

func TestClaudeKeepsTheUsersOwnOverlay(t *testing.T) {
	plan := scenario{
		command: "claude --settings own.json --resume", want: "https://own.example",
		files: files{"work/app/own.json": `{"model":"m","env":{"KEY":"SECRET","ANTHROPIC_BASE_URL":"https://own.example"}}`},
	}.check(t)
	path := plan.Command[2]
	assert.Equal(t, []string{"claude", "--settings", path, "--resume"}, plan.Command)
	overlay, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"m","env":{"KEY":"SECRET","ANTHROPIC_BASE_URL":"`+proxyURL+`/anthropic","CLAUDE_CODE_DISABLE_AGENT_VIEW":"1"}}`, string(overlay))
	plan.Close()
	assert.NoFileExists(t, path)
}
