//go:build unix

package wiring

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGeminiUpstream(t *testing.T) {
	const (
		key, trust    = "GEMINI_API_KEY=SECRET ", "GEMINI_CLI_TRUST_WORKSPACE=true "
		vertex        = "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_PROJECT=p "
		user, home    = "home/.gemini/settings.json", "home/.gemini/.env"
		rules, nearer = "home/.gemini/trustedFolders.json", "work/.env"
		atHome, near  = "GOOGLE_GEMINI_BASE_URL=https://home.example", "GOOGLE_GEMINI_BASE_URL=https://near.example"
	)
	both := files{home: atHome, nearer: near}
	checkAll(t, map[string]scenario{
		"the vendor":          {command: "gemini", env: key, want: geminiBase},
		"the home's file":     {command: "gemini", env: key + trust, files: files{home: atHome}, want: "https://home.example"},
		"the nearest file":    {command: "gemini --skip-trust", env: key, files: both, want: "https://near.example"},
		"only the nearest":    {command: "gemini", env: key + trust, files: files{home: atHome, nearer: "A=b"}, want: geminiBase},
		"the variable":        {command: "gemini", env: key + trust + "GOOGLE_GEMINI_BASE_URL=https://env.example", files: both, want: "https://env.example"},
		"local files ignored": {command: "gemini --ignore-env", env: key + trust, files: both, want: "https://home.example"},
		"an excluded name": {command: "gemini", env: key + trust,
			files: files{nearer: near, user: `{"advanced":{"excludedEnvVars":["GOOGLE_GEMINI_BASE_URL"]}}`}, want: geminiBase},
		"trust is off": {command: "gemini", env: key, files: files{nearer: near, user: `{/**/"security":{"folderTrust":{"enabled":false}}}`},
			want: "https://near.example"},
		"a trusted parent": {command: "gemini", env: key, files: files{nearer: near, rules: `{"@/work/other":"TRUST_PARENT"}`}, want: "https://near.example"},
		"an untrusted folder": {command: "gemini", env: key, files: files{nearer: near, rules: `{"@/work":"TRUST_FOLDER","@/work/app":"DO_NOT_TRUST"}`},
			note: nearer},
		"a Google login": {command: "gemini", env: key, files: files{user: `{"security":{"auth":{"selectedType":"oauth-personal"}}}`}, want: codeAssistBase},
		"an administrator's": {command: "gemini", env: key,
			files: files{"etc/gemini-cli/settings.json": `{"security":{"auth":{"selectedType":"vertex-ai"}}}`}, want: "https://aiplatform.googleapis.com"},
		"Vertex in a region":   {command: "gemini", env: vertex + "GOOGLE_CLOUD_LOCATION=us-east5", want: "https://us-east5-aiplatform.googleapis.com"},
		"Vertex in Europe":     {command: "gemini", env: vertex + "GOOGLE_CLOUD_LOCATION=eu", want: "https://aiplatform.eu.rep.googleapis.com"},
		"Vertex with a key":    {command: "gemini", env: vertex + "GOOGLE_CLOUD_LOCATION=us-east5 GOOGLE_API_KEY=k", want: "https://aiplatform.googleapis.com"},
		"a gateway for Vertex": {command: "gemini", env: vertex + "GOOGLE_VERTEX_BASE_URL=https://v.example", want: "https://v.example"},
		"not signed in":        {command: "gemini", note: "signing in"},
		"a sandbox":            {command: "gemini", env: key, files: files{user: `{"tools":{"sandbox":"docker"}}`}, note: "sandbox"},
		"a broken file":        {command: "gemini", env: key, files: files{user: "{"}, note: user},
	})
}

func TestGeminiSignsInAsItWould(t *testing.T) {
	const variable = "GOOGLE_GEMINI_BASE_URL=" + proxyURL + "/gemini"
	s := scenario{command: "gemini", env: "GEMINI_API_KEY=k", want: geminiBase}
	assert.Equal(t, []string{variable, "GEMINI_CLI_AUTH_OVERRIDE=gemini-api-key"}, s.check(t).Env)
	s.files = files{"home/.gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`}
	assert.Equal(t, []string{variable}, s.check(t).Env)
}
