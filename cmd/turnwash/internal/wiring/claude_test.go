//go:build unix

package wiring

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	user, project, local = "home/.claude/settings.json", "work/app/.claude/settings.json", "work/app/.claude/settings.local.json"
	broken               = `{"model":5,"env":{"ANTHROPIC_BASE_URL":"https://broken.example"}}`
)

func claudeURL(host string) string { return `{"env":{"ANTHROPIC_BASE_URL":"https://` + host + `"}}` }

func TestClaudeUpstream(t *testing.T) {
	both := files{user: claudeURL("user.example"), project: claudeURL("project.example")}
	checkAll(t, map[string]scenario{
		"the vendor":   {command: "claude", want: anthropicHost},
		"the variable": {command: "claude", env: "ANTHROPIC_BASE_URL=https://env.example/a", want: "env.example"},
		"its state": {command: "claude", env: "ANTHROPIC_BASE_URL=https://env.example",
			files: files{"home/.claude.json": claudeURL("state.example")}, want: "state.example"},
		"a BOM and CRLF": {command: "claude", files: files{user: "\uFEFF" + claudeURL("user.example") + "\r\n"}, want: "user.example"},
		"another folder": {command: "claude", env: "CLAUDE_CONFIG_DIR=@/c",
			files: files{user: claudeURL("user.example"), "c/settings.json": claudeURL("c.example")}, want: "c.example"},
		"a misspelt name":  {command: "claude", files: files{user: `{"Env":{"ANTHROPIC_BASE_URL":"https://a.example"}}`}, want: anthropicHost},
		"the project":      {command: "claude -p hi", files: both, want: "project.example"},
		"an untrusted one": {command: "claude", files: both, note: "not trusted"},
		"a trusted one": {command: "claude",
			files: files{project: claudeURL("project.example"), "home/.claude.json": `{"projects":{"@/work":{"hasTrustDialogAccepted":true}}}`},
			want:  "project.example"},
		"fewer sources": {command: "claude -p hi --setting-sources=user", files: both, want: "user.example"},
		"the checkout's": {command: "claude -p hi",
			files: files{project: claudeURL("project.example"), "work/.claude/settings.local.json": claudeURL("local.example")}, want: "local.example"},
		"the main checkout's": {command: "claude -p hi",
			files: files{"work/app/.git": "gitdir: @/main/.git/worktrees/app\n", "main/.claude/settings.local.json": claudeURL("main.example")},
			want:  "main.example"},
		"the last flag": {command: "claude --settings " + claudeURL("a.example") + " --settings=" + claudeURL("b.example"), files: both,
			want: "b.example"},
		"an administrator's": {command: "claude", files: files{"etc/claude-code/managed-settings.d/1.json": claudeURL("admin.example")}, note: "administrator"},
		"a comment":          {command: "claude", files: files{user: "// SECRET\n" + claudeURL("a.example")}, want: anthropicHost},
		"a broken schema":    {command: "claude -p hi", files: files{user: claudeURL("user.example"), project: broken}, want: "user.example"},
		"a broken flag":      {command: "claude --settings " + broken, note: "ignores"},
		"no answer":          {command: "claude", files: files{user: broken, "bin/claude": "#!/bin/sh\nexit 1"}, want: "broken.example"},
		"a managed list":     {command: "claude", files: files{"etc/claude-code/managed-settings.json": `{"allowedProviders":["a"]}`}, note: "administrator"},
		"Vertex":             {command: "claude", env: "CLAUDE_CODE_USE_VERTEX=true", note: "VERTEX"},
		"UTF-16":             {command: "claude", files: files{user: "\xff\xfe{\x00}\x00"}, note: user},
		"a missing file":     {command: "claude --settings lost.json", note: "lost.json"},
		"Bedrock":            {command: "claude", files: files{user: `{"env":{"CLAUDE_CODE_USE_BEDROCK":1}}`}, note: "BEDROCK"},
		"in the background":  {command: "claude --resume x --bg", note: "outlive"},
		"its service":        {command: "claude agents", note: "outlive"},
		"a prompt like it":   {command: "claude -- --bg", want: anthropicHost},
	})
}

// provider returns settings with a host and its token, both with this name.
func provider(name string) string {
	return `{"env":{"ANTHROPIC_BASE_URL":"https://` + name + `","ANTHROPIC_AUTH_TOKEN":"` + name + `"}}`
}

func bearer(token string) string { return "Authorization: Bearer " + token }

// fromClaude returns the base URL that a request of Claude Code's would be forwarded to, or why it would not be.
func (w wired) fromClaude(headers ...string) string {
	return strings.TrimSuffix(w.send(proxyURL+"/anthropic/v1", append(headers, "X-App: cli")...), "/v1")
}

func (w wired) edit(t *testing.T, name, text string) {
	t.Helper()
	write(t, w.Launch.Root, files{name: text})
}

func TestClaudeKeepsTheUsersOwnOverlay(t *testing.T) {
	w := scenario{
		command: "claude --settings own.json --resume", want: "own.example",
		files: files{"work/app/own.json": `{"model":"m","env":{"KEY":"SECRET","ANTHROPIC_BASE_URL":"https://own.example"}}`},
	}.check(t)
	path := w.Command[2]
	assert.Equal(t, []string{"claude", "--settings", path, "--resume"}, w.Command)
	overlay := objectInFile(path)
	assert.Equal(t, "m", overlay["model"])
	assert.Subset(t, overlay["env"], map[string]any{"KEY": "SECRET", anthropicVariable: proxyURL + "/anthropic", noBackground: "1"})
	w.edit(t, user, claudeURL("user.example"))
	assert.Equal(t, "https://own.example", w.fromClaude())
	w.Close()
	assert.NoFileExists(t, path)
}

func TestClaudeIsFollowedToAnotherProvider(t *testing.T) {
	const key = "X-Api-Key: k"
	w := scenario{command: "claude -p hi", env: "ANTHROPIC_API_KEY=k", want: anthropicHost}.check(t)
	for _, name := range []string{"a", "b"} {
		w.edit(t, user, provider(name))
		assert.Equal(t, anthropicBase, w.fromClaude(key), "it has yet to notice")
		assert.Equal(t, "https://"+name, w.fromClaude(key, bearer(name)))
	}
	w.edit(t, project, provider("p"))
	assert.Equal(t, "https://p", w.fromClaude(key, bearer("p")))
	w.edit(t, local, provider("l"))
	for _, name := range []string{"a", "b", "p", "l"} {
		assert.Equal(t, "https://"+name, w.fromClaude(key, bearer(name)))
	}
	w.edit(t, local, `{"env":{"ANTHROPIC_AUTH_TOKEN":"x","CLAUDE_CODE_USE_GATEWAY":"1"}}`)
	assert.Contains(t, w.fromClaude(key, bearer("x")), "start it again")
}

func TestClaudeKeepsVariablesThatItsSettingsLose(t *testing.T) {
	w := scenario{command: "claude", env: "ANTHROPIC_API_KEY=k", want: anthropicHost}.check(t)
	w.edit(t, user, claudeURL("a.example"))
	asked := filepath.Join(w.Launch.Root, "asked")
	require.Eventually(t, func() bool { return exists(asked) }, time.Minute, 10*time.Millisecond, "the file is read without a request")
	for _, text := range []string{"{}", `{"env":`, broken} {
		w.edit(t, user, text)
		assert.Equal(t, "https://a.example", w.fromClaude("X-Api-Key: k"), text)
	}
	require.NoError(t, os.Remove(filepath.Join(w.Launch.Root, user)))
	assert.Equal(t, "https://a.example", w.fromClaude("X-Api-Key: k"))
}

func TestClaudeIsAskedOnceAndToldNoSecret(t *testing.T) {
	w := scenario{command: "claude", files: files{user: provider("SECRET"), project: `{"env":{"A":"b"},"untrusted":1}`}, want: "SECRET"}.check(t)
	w.edit(t, user, provider("b"))
	assert.Equal(t, "https://b", w.fromClaude(bearer("b")))
	asked, err := readText(filepath.Join(w.Launch.Root, "asked"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"env":{"ANTHROPIC_BASE_URL":"`+nowhere+`"}}`, asked)
}

func TestClaudesOtherKeysStayWithTheirHosts(t *testing.T) {
	helper := func(name string) string {
		return `{"apiKeyHelper":"key of ` + name + `","env":{"ANTHROPIC_BASE_URL":"https://` + name + `"}}`
	}
	login := []string{bearer("login"), "Anthropic-Beta: a,oauth-2025-04-20"}
	w := scenario{command: "claude", want: anthropicHost}.check(t)
	assert.Equal(t, anthropicBase, w.fromClaude("X-Api-Key: sk-ant-console"))
	w.edit(t, user, helper("a"))
	assert.Equal(t, "https://a", w.fromClaude(bearer("1"), "X-Api-Key: 1"))
	w.edit(t, user, helper("b"))
	assert.Equal(t, "https://a", w.fromClaude(bearer("1"), "X-Api-Key: 1"))
	assert.Equal(t, "https://b", w.fromClaude(bearer("2"), "X-Api-Key: 2"))
	assert.Equal(t, anthropicBase, w.fromClaude(login...))
	assert.Equal(t, anthropicBase, w.fromClaude("X-Api-Key: sk-ant-console"))
	for _, name := range []string{"c", "d"} {
		w.edit(t, user, `{"env":{"ANTHROPIC_BASE_URL":"https://`+name+`","ANTHROPIC_CUSTOM_HEADERS":"gateway-key:`+name+`"}}`)
		assert.Equal(t, "https://c", w.fromClaude(append(login, "Gateway-Key: c")...))
	}
}

func TestClaudeIsFollowedToAnotherFolder(t *testing.T) {
	const id, registry = "X-Claude-Code-Session-Id: s", "home/.claude/sessions/1.json"
	w := scenario{command: "claude -p hi", want: anthropicHost, files: files{
		"other/.claude/settings.json": claudeURL("other"),
		"tree/.claude/settings.json":  claudeURL("tree"), "tree/.git": "gitdir: @/work/.git/worktrees/tree",
	}}.check(t)
	for _, step := range [][2]string{
		{`{"sessionId":"t","cwd":"@/other"}`, anthropicBase},
		{`{"sessionId":"s","cwd":"@/tree"}`, anthropicBase},
		{`{"sessionId":"s","cwd":"@/other"}`, "https://other"},
	} {
		w.edit(t, registry, step[0])
		assert.Equal(t, step[1], w.fromClaude(id), step[0])
	}
}

func TestAnotherProgramsRequestIsWithheld(t *testing.T) {
	w := scenario{command: "claude", env: "ANTHROPIC_API_KEY=k", want: anthropicHost}.check(t)
	for _, header := range []string{"X-Api-Key: other", "X-Api-Key: k", "Accept: */*"} {
		assert.Equal(t, errForeign.Error(), w.send(proxyURL+"/anthropic/v1/messages", "User-Agent: Anthropic/Python", header))
	}
	assert.Equal(t, errUnknownKey.Error(), w.fromClaude("X-Api-Key: k", bearer("other")))
	assert.Equal(t, map[string]int{errForeign.Error(): 3, errUnknownKey.Error(): 1}, w.Withheld())
}

func TestClaudeIsLeftAloneUnderAPolicy(t *testing.T) {
	const remote, limits = "home/.claude/remote-settings.json", "home/.claude/policy-limits.json"
	const state, team = "home/.claude.json", `{"oauthAccount":{"organizationType":"claude_team"}}`
	checkAll(t, map[string]scenario{
		"remote settings": {command: "claude", files: files{remote: `{"permissions":{"deny":["Bash"]}}`}, note: remote},
		"limits":          {command: "claude", files: files{remote: "{}", limits: `{"restrictions":{"a":{"allowed":false}}}`}, note: limits},
		"an empty policy": {command: "claude", files: files{state: team, remote: "{}", limits: `{"restrictions":{},"compliance_taints":[]}`},
			want: anthropicHost},
		"an unreadable one": {command: "claude", files: files{remote: "{"}, note: remote},
		"not fetched yet":   {command: "claude", files: files{state: team}, note: "yet to fetch"},
		"another folder":    {command: "claude", env: "CLAUDE_CONFIG_DIR=@/c", files: files{"c/remote-settings.json": `{"model":"m"}`}, note: "policy"},
	})
}
