//go:build unix

package wiring

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// proxyURL is never listened on: these tests resolve upstreams, and send nothing.
const proxyURL = "http://127.0.0.1:1"

const anthropicHost, openAIHosts = "api.anthropic.com", "chatgpt.com api.openai.com"

type files = map[string]string

// A scenario is a launch in a temporary folder, which "@" stands for. The home is @/home, and the
// command runs in @/work/app, inside a checkout at @/work.
type scenario struct {
	command, env string // words, separated by spaces
	files        files
	providers    []string
	// want lists the hosts, or is "hook" if the agent names them. If it is empty, the command must run without the proxy.
	want string
	// note is part of what the user must be told.
	note string
}

func (s scenario) launch(t *testing.T) Launch {
	t.Helper()
	root := realPath(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	expand := strings.NewReplacer("@/", root+"/").Replace
	l := Launch{Command: strings.Fields(expand(s.command)), Environ: strings.Fields(expand("HOME=@/home " + s.env)), Dir: root + "/work/app", Root: root}
	l.Providers = s.providers
	t.Setenv("PATH", root+"/bin") // no real agent is ever started
	require.NoError(t, os.MkdirAll(l.Dir, 0o700))
	require.NoError(t, os.MkdirAll(root+"/work/.git", 0o700))
	write(t, root, fakeAgents)
	write(t, root, s.files)
	return l
}

// fakeAgents answer what the real ones are asked. For this Claude Code, a model that is a number breaks the schema.
var fakeAgents = files{
	"bin/opencode": "#!/bin/sh\necho '  --print-logs'",
	"bin/claude": `#!/bin/sh
read -r text <"$CLAUDE_CONFIG_DIR/settings.json"
echo "$text" >>"@/asked"
case $text in *'"model":5'*) ;; *) echo '{"source":"userSettings"}' ;; esac
echo '{"source":"flagSettings"}'`,
}

func write(t *testing.T, root string, all files) {
	t.Helper()
	for name, text := range all {
		for _, f := range []systemFolder{claudeSystem, geminiSystem} {
			name = strings.Replace(name, f.unix[1:], new(wirer).systemPath(f, ""), 1)
		}
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "@/", root+"/")), 0o700))
	}
}

// A wired is a plan that a test sends requests to.
type wired struct {
	*Plan
	Launch Launch
}

// send returns the URL that a request would be forwarded to, or why it would not be. Headers are "Name: value".
func (w wired) send(address string, headers ...string) string {
	r := httptest.NewRequest(http.MethodPost, address, nil)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	for _, route := range w.Routes {
		if strings.HasPrefix(r.URL.Path, route.Prefix+"/") {
			if err := route.Choose(r, &route); err != nil {
				return err.Error()
			}
			return route.Upstream.String() + strings.TrimPrefix(r.URL.Path, route.Prefix)
		}
	}
	return "no route"
}

// check calls Wire for the scenario, and compares the plan with want and note.
func (s scenario) check(t *testing.T) wired {
	t.Helper()
	l := s.launch(t)
	plan, err := Wire(l, proxyURL)
	require.NoError(t, err)
	t.Cleanup(plan.Close)
	hosts := strings.Join(plan.Hosts, " ")
	if hosts == "" && len(plan.Routes) > 0 {
		hosts = "hook"
	}
	assert.Equal(t, s.want, hosts, plan.Notes)
	notes := strings.Join(plan.Notes, "\n")
	assert.Contains(t, notes, s.note)
	assert.Equal(t, s.note == "", notes == "", notes)
	assert.NotContains(t, notes+strings.Join(plan.Command, " "), "SECRET")
	if s.want == "" {
		assert.Equal(t, l.Command, plan.Command)
		assert.Empty(t, plan.Env)
		assert.Contains(t, notes, "Instead, ")
	}
	return wired{plan, l}
}

func checkAll(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) { s.check(t) })
	}
}

func TestAgentsAreRecognized(t *testing.T) {
	for command, want := range map[string]*agent{
		"/opt/bin/claude -p hi":            &claudeCode,
		"codex.cmd":                        &codex,
		"npx -y @google/gemini-cli@latest": &geminiCLI,
		"pnpm dlx opencode-ai":             &opencode,
		"node /x/node_modules/@google/gemini-cli/bundle/cli.js": &geminiCLI,
		"bunx @opencode/cli": &opencode,
		"npx pi":             &pi,
		"node gemini.js":     &otherCommand,
		"./claude.py":        &otherCommand,
		"python claude":      &otherCommand,
		"node --version":     &otherCommand,
	} {
		got, _ := recognize(strings.Fields(command))
		assert.Equal(t, want.name, got.name, command)
	}
	plan := scenario{command: "npx -y @openai/codex exec", want: openAIHosts}.check(t)
	assert.Equal(t, []string{"npx", "-y", "@openai/codex", "-c", `openai_base_url="` + proxyURL + `/codex-openai"`, "exec"}, plan.Command)
}

func TestTheProxyMustConnectAsTheAgentDoes(t *testing.T) {
	plan := scenario{command: "claude", env: "https_proxy=http://p.example NO_PROXY=a.example NODE_EXTRA_CA_CERTS=/ca.pem", want: anthropicHost}.check(t)
	assert.Subset(t, plan.Env, []string{"NO_PROXY=a.example,127.0.0.1", "no_proxy=a.example,127.0.0.1"})
	assert.Equal(t, []string{"/ca.pem"}, plan.CAFiles)
	checkAll(t, map[string]scenario{
		"a SOCKS proxy": {command: "codex", env: "ALL_PROXY=socks5://p.example", note: "ALL_PROXY"},
		"unchecked TLS": {command: "claude", env: "NODE_TLS_REJECT_UNAUTHORIZED=0", note: "checks certificates"},
		"a proxy in settings": {command: "claude", files: files{"home/.claude/settings.json": `{"env":{"HTTPS_PROXY":"http://SECRET@p.example"}}`},
			note: "HTTPS_PROXY"},
		"a project's own CA":   {command: "gemini", files: files{"work/.env": "SSL_CERT_FILE=ca.pem"}, note: "SSL_CERT_FILE"},
		"pi's own proxy":       {command: "pi", files: files{"home/.pi/agent/settings.json": `{"httpProxy":"http://p.example"}`}, note: "settings.json"},
		"a password in a URL":  {command: "claude", env: "ANTHROPIC_BASE_URL=https://u:SECRET@a.example", note: "user name"},
		"a URL without scheme": {command: "claude", env: "ANTHROPIC_BASE_URL=SECRET", note: "http or https"},
	})
}

func TestDotenv(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	text := "\uFEFFA=1\r\n# B=no\r\nexport C = \"x # y\" # z\r\nD='two\nE=lines'\nF: 3 # c\nG=\nA=2\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	env, err := readDotenv(path)
	require.NoError(t, err)
	assert.Equal(t, environment{"A": "2", "C": "x # y", "D": "two\nE=lines", "F": "3", "G": ""}, env)
}

func TestCommentsAreNotFoundInStrings(t *testing.T) {
	var w wirer
	s := w.commentedJSON("f", `{/* " */ "a": "http://x/*y*/,}\"", // "b": 1`+"\r\n"+`"c": [1, /**/ ],}`)
	require.NoError(t, w.err)
	assert.Equal(t, settings{"a": `http://x/*y*/,}"`, "c": []any{1.0}}, s)
}
