//go:build unix

package wiring

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// child runs a command line as Claude Code would, with the overlay's variables over these, and returns its output.
func (w wired) child(t *testing.T, line string, variables ...string) string {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", line)
	for name, value := range claudeVariables(objectInFile(w.Command[2])) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, variables...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

const (
	printURL = `printf %s "${ANTHROPIC_BASE_URL-unset}"`
	bashTool = `. "$CLAUDE_ENV_FILE"; `
	hookLine = `"$CLAUDE_CODE_SHELL_PREFIX" '` + printURL + `'`
)

func TestClaudesChildrenGetTheirOwnEnvironment(t *testing.T) {
	w := scenario{command: "claude", env: "HTTPS_PROXY=http://p.example", want: anthropicHost}.check(t)
	assert.Equal(t, "unset", w.child(t, bashTool+printURL))
	assert.Equal(t, "unset", w.child(t, hookLine))
	assert.Equal(t, "https://own", w.child(t, hookLine, "ANTHROPIC_BASE_URL=https://own"), "an MCP server's own URL")
	assert.NotRegexp(t, `CLAUDE|(?i)no_proxy`, w.child(t, bashTool+"export -p"))
	assert.Equal(t, "-c . /restore.sh\n", w.child(t, `"$CLAUDE_CODE_SHELL_PREFIX" '. /restore.sh'`, "SHELL=/bin/echo"), "the Bash tool's shell")

	w = scenario{command: "claude", env: "ANTHROPIC_BASE_URL=https://a/it's$x ANTHROPIC_API_KEY=SECRET", want: "a"}.check(t)
	assert.Equal(t, "https://a/it's$x", w.child(t, bashTool+printURL))
	script, err := readText(filepath.Join(filepath.Dir(w.Command[2]), "restore.sh"))
	require.NoError(t, err)
	assert.NotContains(t, script, "SECRET")
}

func TestClaudesChildrenFollowASwitch(t *testing.T) {
	w := scenario{command: "claude", files: files{user: provider("a")}, want: "a"}.check(t)
	assert.Equal(t, "https://a", w.child(t, bashTool+printURL, "ANTHROPIC_AUTH_TOKEN=a"))
	w.edit(t, user, provider("b"))
	w.fromClaude()
	assert.Equal(t, "https://b", w.child(t, bashTool+printURL, "ANTHROPIC_AUTH_TOKEN=b"))
	assert.Equal(t, proxyURL+"/anthropic", w.child(t, bashTool+printURL, "ANTHROPIC_AUTH_TOKEN=a"))
}

func TestClaudeKeepsTheUsersOwnScripts(t *testing.T) {
	w := scenario{
		command: `claude --settings {"env":{"CLAUDE_ENV_FILE":"own.sh"}}`, env: "CLAUDE_CODE_SHELL_PREFIX=/own", want: anthropicHost,
		files: files{"work/app/own.sh": "ANTHROPIC_BASE_URL=own"},
	}.check(t)
	assert.Equal(t, "own own.sh\n", w.child(t, bashTool+"echo $ANTHROPIC_BASE_URL $CLAUDE_ENV_FILE"))
	assert.NotContains(t, objectInFile(w.Command[2])["env"], claudePrefix)

	w = scenario{command: "claude", files: files{user: `{"sandbox":{"enabled":true}}`}, want: anthropicHost}.check(t)
	assert.NotContains(t, objectInFile(w.Command[2])["env"], claudePrefix)
}
