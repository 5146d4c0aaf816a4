//go:build unix

package wiring

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPiUpstream(t *testing.T) {
	const models = "home/.pi/agent/models.json"
	const gateway = `{"providers":{"anthropic":{"baseUrl":"https://a.example/v1","models":[{"baseUrl":"http://b.example:81/x"}]}}} // c`
	checkAll(t, map[string]scenario{
		"a vendor":         {command: "pi", env: "OPENAI_API_KEY=k", want: "https://api.openai.com"},
		"a gateway for it": {command: "pi", env: "ANTHROPIC_API_KEY=k", files: files{models: gateway}, want: "http://b.example:81 https://a.example"},
		"another folder":   {command: "pi --agent-dir ~/p", files: files{"home/p/models.json": gateway}, want: "http://b.example:81 https://a.example"},
		"logins": {command: "pi", files: files{"home/.pi/agent/auth.json": `{"anthropic":{"key":"SECRET"},"openai-codex":{}}`},
			want: anthropicBase, note: "openai-codex"},
		"no provider":   {command: "pi", note: "none of its providers"},
		"a broken file": {command: "pi", files: files{models: "[]"}, note: models},
		"a subcommand":  {command: "pi install x", env: "OPENAI_API_KEY=k", note: "no model"},
	})
}

func TestPiGetsAnExtension(t *testing.T) {
	plan := scenario{command: "pi -c", env: "ANTHROPIC_API_KEY=k", want: anthropicBase}.check(t)
	assert.Equal(t, []string{"pi", "-e", plan.Command[2], "-c"}, plan.Command)
	extension, err := os.ReadFile(plan.Command[2])
	require.NoError(t, err)
	assert.Contains(t, string(extension), `const routes = [{"upstream":"`+anthropicBase+`","proxy":"`+proxyURL+`/pi-0"}];`)
}
