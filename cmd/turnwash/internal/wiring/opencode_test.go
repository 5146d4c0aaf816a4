//go:build unix

package wiring

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func opencodeURL(url string) string {
	return `{"provider":{"anthropic":{"options":{"baseURL":"` + url + `"}}}}`
}

func TestOpencodeUpstream(t *testing.T) {
	const global, logins, key = "home/.config/opencode/opencode.json", "home/.local/share/opencode/auth.json", "ANTHROPIC_API_KEY=k "
	a, b := opencodeURL("https://a.example"), opencodeURL("https://b.example")
	checkAll(t, map[string]scenario{
		"the vendor":     {command: "opencode", env: key, want: anthropicBase + "/v1"},
		"its host alone": {command: "opencode", env: key + "ANTHROPIC_BASE_URL=" + anthropicBase, want: anthropicBase + "/v1"},
		"the variable":   {command: "opencode", env: key + "ANTHROPIC_BASE_URL=https://env.example/v1", want: "https://env.example/v1"},
		"a stored key":   {command: "opencode", files: files{logins: `{"google":{"type":"api","key":"SECRET"}}`}, want: geminiBase + "/v1beta"},
		"a disabled provider": {command: "opencode", env: key + "OPENAI_API_KEY=k", files: files{global: `{"disabled_providers":["anthropic"]}`},
			want: openAIBase},
		"the project":        {command: "opencode", files: files{global: a, "work/opencode.jsonc": "\uFEFF// c\r\n" + b}, want: "https://b.example"},
		"above the checkout": {command: "opencode", files: files{global: a, "opencode.json": b}, want: "https://a.example"},
		"its folder":         {command: "opencode", files: files{"work/app/opencode.json": a, "work/.opencode/opencode.json": b}, want: "https://b.example"},
		"another project":    {command: "opencode @/other", files: files{"work/opencode.json": a, "other/opencode.json": b}, want: "https://b.example"},
		"a prompt like one":  {command: "opencode run @/other", files: files{"work/opencode.json": a, "other/opencode.json": b}, want: "https://a.example"},
		"--dir": {command: "opencode run --dir @/other hi", files: files{"work/opencode.json": a, "other/opencode.json": b},
			want: "https://b.example"},
		"references": {command: "opencode", env: "V=v1",
			files: files{global: opencodeURL("{file:~/url}/{env:V}/${V}"), "home/url": "https://f.example\n"}, want: "https://f.example/v1/v1"},
		"a lost reference":     {command: "opencode", files: files{global: opencodeURL("https://a.example/{file:lost}")}, note: "fill in"},
		"a provider of theirs": {command: "opencode", files: files{global: `{"provider":{"own":{"api":"https://own.example"}}}`}, want: "https://own.example"},
		"a model's own URL": {command: "opencode",
			files: files{global: `{"provider":{"openai":{"models":{"m":{"provider":{"api":"https://m.example"}}}}}}`}, note: "of their own"},
		"Bedrock": {command: "opencode", files: files{global: `{"provider":{"amazon-bedrock":{"options":{"baseURL":"https://a.example"}}}}`},
			note: "depend on its URL"},
		"a ChatGPT login": {command: "opencode", env: key, files: files{logins: `{"openai":{"type":"oauth"}}`},
			want: anthropicBase + "/v1", note: "provider openai"},
		"remote settings":    {command: "opencode", env: key, files: files{logins: `{"https://org.example":{"type":"wellknown"}}`}, note: "organization"},
		"an administrator's": {command: "opencode", files: files{global: a, "etc/opencode/opencode.json": b}, note: "administrator"},
		"a broken file":      {command: "opencode", env: key, files: files{global: "{SECRET"}, note: global},
		"a server":           {command: "opencode serve", env: key, note: "other projects"},
	})
}

func TestOpencodeKeepsTheUsersOwnOverlay(t *testing.T) {
	const rules = `"permission":{"z":"allow","a":"deny"}`
	own := `{` + rules + `,"provider":{"anthropic":{"options":{"apiKey":"{env:K}","baseURL":"https://a.example"}}},}`
	plan := scenario{command: "opencode", env: "K=SECRET OPENCODE_CONFIG_CONTENT=" + own, want: "https://a.example"}.check(t)
	provider := `"provider":{"anthropic":{"options":{"apiKey":"{env:K}","baseURL":"` + proxyURL + `/opencode-0"}}}`
	assert.Equal(t, []string{`OPENCODE_CONFIG_CONTENT={` + rules + `,` + provider + `}`}, plan.Env)
}
