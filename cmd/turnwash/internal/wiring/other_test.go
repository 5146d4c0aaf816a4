//go:build unix

package wiring

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOtherCommands(t *testing.T) {
	const (
		anthropic, google = anthropicBase + " " + anthropicBase + "/v1/messages ", geminiBase + " " + codeAssistBase
		key, gateway      = "OPENAI_API_KEY=k ", "OPENAI_BASE_URL=https://SECRET.example"
	)
	for name, s := range map[string]scenario{
		"no sign of OpenAI": {command: "python", want: anthropic + google, note: "Azure"},
		"a sign of Azure":   {command: "python", env: key, files: files{"work/.env": "AZURE_OPENAI_API_KEY=k"}, want: anthropic + google, note: "Azure"},
		"Azure's endpoint":  {command: "python", env: key + "AZURE_OPENAI_ENDPOINT=https://az.example", want: anthropic + "https://az.example " + google},
		"a gateway in .env": {command: "python", env: key, files: files{"work/.env": gateway}, want: anthropic + google, note: "work/.env"},
		"beside the script": {command: "python @/s/a.py", env: key, files: files{"s/a.py": "", "s/.env": gateway}, want: anthropic + google, note: "s/.env"},
		"in a named file": {command: "node --env-file=prod.env a.js", env: key, files: files{"work/app/prod.env": gateway},
			want: anthropic + google, note: "prod.env"},
		"an unreadable .env":  {command: "python", env: key, files: files{"work/.env": "\xff\xfeA\x00"}, note: "work/.env, which cannot be read"},
		"only the older name": {command: "python", env: "OPENAI_API_BASE=https://old.example", want: anthropic + "https://old.example " + google},
	} {
		t.Run(name, func(t *testing.T) { assert.NotContains(t, strings.Join(s.check(t).Env, " "), openAIVariable) })
	}
	venv := files{"work/.env/bin/python": ""}
	plan := scenario{command: "sh", env: key + "GEMINI_API_KEY=k", files: venv, want: anthropic + openAIBase + " " + google}.check(t)
	assert.Subset(t, plan.Env, []string{"OPENAI_BASE_URL=" + proxyURL + "/openai", "ANTHROPIC_BASE_URL=" + proxyURL + "/anthropic", noBackground + "=1"})

	_, err := Wire(scenario{command: "sh", env: "ANTHROPIC_BASE_URL=SECRET"}.launch(t), proxyURL)
	require.EqualError(t, err, "ANTHROPIC_BASE_URL must be an http or https URL")
}
