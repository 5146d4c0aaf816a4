//go:build unix

package wiring

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCodexUpstream(t *testing.T) {
	const config, gateway = "home/.codex/config.toml", "model_provider = 'gw'\n[model_providers.gw]\nbase_url = 'https://gw.example/v1'\n"
	own := files{config: "\uFEFF# openai_base_url = 'no'\r\nopenai_base_url = 'https://file.example'\r\n",
		"home/.codex/w.config.toml": "openai_base_url = 'https://w.example'"}
	checkAll(t, map[string]scenario{
		"the vendor": {command: "codex", want: openAIHosts},
		"its file":   {command: "codex", files: own, want: "file.example"},
		"a profile":  {command: "codex exec -p w", files: own, want: "w.example"},
		"a flag": {command: `codex -c openai_base_url="https://a.example" exec --config=openai_base_url=https://b.example`, files: own,
			want: "b.example"},
		"no file wanted":        {command: "codex exec --ignore-user-config", files: own, want: openAIHosts},
		"another table's name":  {command: "codex", files: files{config: "[profiles.x]\nopenai_base_url = 'https://x.example'"}, want: openAIHosts},
		"a project's file":      {command: "codex", files: files{"work/app/.codex/config.toml": gateway}, want: openAIHosts},
		"a provider":            {command: "codex", env: "CODEX_HOME=@/c", files: files{"c/config.toml": gateway}, want: "gw.example"},
		"any thread's provider": {command: "codex resume", files: files{config: gateway}, want: "gw.example " + openAIHosts},
		"a built-in provider":   {command: "codex -cmodel_provider=ollama", note: "ollama"},
		"Azure":                 {command: "codex -c model_providers.gw.base_url=https://a.openai.azure.com", files: files{config: gateway}, note: "Azure"},
		"the old variable":      {command: "codex", env: "OPENAI_BASE_URL=https://env.example", note: "older versions"},
		"an administrator's":    {command: "codex", files: files{"etc/codex/managed_config.toml": gateway}, note: "administrator"},
		"a broken file":         {command: "codex", files: files{config: "key = SECRET"}, note: config},
	})
}

func TestCodexGetsOurSettingLast(t *testing.T) {
	plan := scenario{command: "codex exec -c model_provider=g -c model_providers.g={base_url='https://g.example'} hi", want: "g.example"}.check(t)
	assert.Equal(t, []string{"-c", `model_providers.g.base_url="` + proxyURL + `/codex-g"`, "hi"}, plan.Command[6:])
}

func TestCodexChoosesTheVendorByItsLogin(t *testing.T) {
	w := scenario{command: "codex", want: openAIHosts}.check(t)
	const address = proxyURL + "/codex-openai/responses"
	assert.Equal(t, "https://api.openai.com/v1/responses", w.send(address, bearer("k")))
	assert.Equal(t, "https://chatgpt.com/backend-api/codex/responses", w.send(address, bearer("t"), "Chatgpt-Account-Id: a"))
}

func TestCodexIsFollowedInEachNewSession(t *testing.T) {
	const config = "home/.codex/config.toml"
	gateway := func(host, token string) string {
		return "model_provider = 'gw'\n[model_providers.gw]\nbase_url = 'https://" + host + "'\nexperimental_bearer_token = '" + token + "'"
	}
	w := scenario{command: "codex", files: files{config: gateway("a", "a")}, want: "a"}.check(t)
	for i, step := range []struct{ config, session, token, want string }{
		{gateway("b", "a"), "1", "a", "a"},
		{gateway("b", "b"), "1", "a", "a"},
		{gateway("b", "b"), "2", "b", "b"},
		{gateway("c", "b"), "3", "b", "c"},
		{"broken", "2", "b", "b"},
		{gateway("d", "d"), "4", "b", "c"}, // a key that Codex had cached
		{gateway("d", "d"), "5", "login", "d"},
		{gateway("e", "e"), "5", "login", "d"},
	} {
		w.edit(t, config, step.config)
		assert.Equal(t, "https://"+step.want+"/responses", w.send(proxyURL+"/codex-gw/responses", "Session-Id: "+step.session, bearer(step.token)), i)
	}
}
