//go:build unix

package wiring

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCodexUpstream(t *testing.T) {
	const config, gateway = "home/.codex/config.toml", "model_provider = 'gw'\n[model_providers.gw]\nbase_url = 'https://gw.example/v1'\n"
	const vendor = chatGPTBase + " " + openAIBase
	own := files{config: "\uFEFF# openai_base_url = 'no'\r\nopenai_base_url = 'https://file.example'\r\n",
		"home/.codex/w.config.toml": "openai_base_url = 'https://w.example'"}
	checkAll(t, map[string]scenario{
		"the vendor": {command: "codex", want: vendor},
		"its file":   {command: "codex", files: own, want: "https://file.example"},
		"a profile":  {command: "codex exec -p w", files: own, want: "https://w.example"},
		"a flag": {command: `codex -c openai_base_url="https://a.example" exec --config=openai_base_url=https://b.example`, files: own,
			want: "https://b.example"},
		"no file wanted":        {command: "codex exec --ignore-user-config", files: own, want: vendor},
		"another table's name":  {command: "codex", files: files{config: "[profiles.x]\nopenai_base_url = 'https://x.example'"}, want: vendor},
		"a project's file":      {command: "codex", files: files{"work/app/.codex/config.toml": gateway}, want: vendor},
		"a provider":            {command: "codex", env: "CODEX_HOME=@/c", files: files{"c/config.toml": gateway}, want: "https://gw.example/v1"},
		"any thread's provider": {command: "codex resume", files: files{config: gateway}, want: "https://gw.example/v1 " + vendor},
		"a built-in provider":   {command: "codex -cmodel_provider=ollama", note: "ollama"},
		"Azure":                 {command: "codex -c model_providers.gw.base_url=https://a.openai.azure.com", files: files{config: gateway}, note: "Azure"},
		"the old variable":      {command: "codex", env: "OPENAI_BASE_URL=https://env.example", note: "older versions"},
		"an administrator's":    {command: "codex", files: files{"etc/codex/managed_config.toml": gateway}, note: "administrator"},
		"a broken file":         {command: "codex", files: files{config: "key = SECRET"}, note: config},
	})
}

func TestCodexGetsOurSettingLast(t *testing.T) {
	plan := scenario{command: "codex exec -c model_provider=g -c model_providers.g={base_url='https://g.example'} hi", want: "https://g.example"}.check(t)
	assert.Equal(t, []string{"-c", `model_providers.g.base_url="` + proxyURL + `/codex-g"`, "hi"}, plan.Command[6:])
}
