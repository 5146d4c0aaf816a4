package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/provider"
)

// The URLs in this file are only strings: no proxy is started.
const twoRoutes = `recover: true
attempts: 3
without: [blank-text]
upstream: https://rest.example.com
provider: mistral
routes:
  - prefix: /a
    upstream: https://a.example.com
    api: openai-completions
    model: 3.10
    recover: no
    budget-tokens: 1_000
    without: []
    always:
      - short-ids
      - alternate-roles
  - prefix: /b/
    upstream: https://b.example.com
    header-timeout: 45s
`

// configure returns the flags of each route by its prefix, without starting a proxy.
func configure(t *testing.T, file string, args ...string) (map[string]*proxyFlags, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	flags := flagsOf(RegisterProxy)
	require.NoError(t, flags.Parse(append(args, "--config", path)))
	_, listed, err := resolve(flags)
	routes := make(map[string]*proxyFlags)
	for _, r := range listed {
		r.flags.path, routes[cmp.Or(r.Prefix, "/")] = "", r.flags
	}
	return routes, err
}

func TestARouteInheritsAllButTheTarget(t *testing.T) {
	routes, err := configure(t, twoRoutes)
	require.NoError(t, err)
	require.Len(t, routes, 3)
	a, b, rest := routes["/a"], routes["/b"], routes["/"]

	assert.Equal(t, provider.Target{API: provider.ChatCompletions, Model: "3.10"}, a.target.stated)
	assert.Equal(t, []string{"short-ids", "alternate-roles"}, a.always)
	assert.Equal(t, provider.Budget{Tokens: 1000}, a.budget)
	assert.Equal(t, 3, a.attempts)
	assert.False(t, a.recovery)
	assert.Empty(t, a.without)

	assert.Zero(t, b.target.stated)
	assert.Zero(t, b.budget)
	assert.Empty(t, b.always)
	assert.True(t, b.recovery)
	assert.Equal(t, []string{"blank-text"}, b.without)
	assert.Equal(t, 45*time.Second, b.handling.HeaderTimeout)

	assert.Equal(t, provider.Target{Provider: "mistral"}, rest.target.stated)
	assert.Equal(t, []string{"https://rest.example.com"}, rest.upstreams)
}

func TestAFlagWinsOverAVariableWhichWinsOverTheFile(t *testing.T) {
	t.Setenv("TURNWASH_ATTEMPTS", "5")
	t.Setenv("TURNWASH_BUDGET_TOKENS", "7")
	t.Setenv("TURNWASH_ALWAYS", "one-call, no-system")
	t.Setenv("TURNWASH_WITHOUT", "")
	t.Setenv("TURNWASH_MODEL", "m")
	t.Setenv("TURNWASH_ROUTE", "/a=https://other.example.com?key=k,/c=https://c.example.com")
	routes, err := configure(t, twoRoutes, "--attempts", "0", "--recover=false")
	require.NoError(t, err)
	require.Len(t, routes, 4)
	for prefix, f := range routes {
		assert.Zero(t, f.attempts, prefix)
		assert.False(t, f.recovery, prefix)
		assert.Equal(t, 7, f.budget.Tokens, prefix)
		assert.Equal(t, []string{"one-call", "no-system"}, f.always, prefix)
	}
	assert.Equal(t, []string{"https://other.example.com?key=k"}, routes["/a"].upstreams)
	assert.Equal(t, "3.10", routes["/a"].target.stated.Model)
	assert.Equal(t, "m", routes["/"].target.stated.Model)
	assert.Equal(t, []string{"blank-text"}, routes["/c"].without)
}

func TestEveryFlagIsAKeyAndAVariable(t *testing.T) {
	const base = "routes: [{prefix: /, upstream: 'https://a.example.com'}]\n"
	byType := map[string]string{"bool": "true", "int": "77", "int64": "77", "duration": "77s", "string": t.TempDir(), "stringSlice": "short-ids"}
	byName := map[string]string{
		"url": "https://api.anthropic.com/v1/messages", "api": "ollama-chat", "listen": ":1", "admin": ":1", "log-format": "json", "log-level": "warn",
		"upstream": "https://b.example.com", "route": "/b=https://b.example.com",
	}
	defaults, err := configure(t, base)
	require.NoError(t, err)
	flagsOf(RegisterProxy).VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "config" {
			return
		}
		t.Run(flag.Name, func(t *testing.T) {
			text, ok := byName[flag.Name]
			if !ok {
				text = byType[flag.Value.Type()]
			}
			want, err := configure(t, base, "--"+flag.Name+"="+text)
			require.NoError(t, err)
			assert.NotEqual(t, want, defaults)

			file := flag.Name + ": '" + text + "'\n"
			if flag.Name != "upstream" {
				file += base
			}
			got, err := configure(t, file)
			require.NoError(t, err)
			assert.Equal(t, want, got)

			t.Setenv(variableFor(flag.Name), text)
			got, err = configure(t, base)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	})
}

func TestHowTheFileIsSavedChangesNothing(t *testing.T) {
	want, err := configure(t, twoRoutes)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"BOM":             "\ufeff" + twoRoutes,
		"CRLF":            strings.ReplaceAll(twoRoutes, "\n", "\r\n"),
		"BOM and comment": "\ufeff# ours\r\n" + twoRoutes,
		"markers":         "---\n" + twoRoutes + "---\n",
		"commas":          strings.Replace(twoRoutes, "\n      - short-ids\n      -", " short-ids,", 1),
	} {
		got, err := configure(t, file)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestMistakesInTheFile(t *testing.T) {
	const url = "https://a.example.com/?key=SECRET"
	const route = "routes:\n  - prefix: /a\n    upstream: " + url + "\n"
	for _, c := range []struct{ file, problem string }{
		{route + "recovr: true", `line 4: there is no key "recovr"; the nearest is recover`},
		{route + "log_level: warn", `line 4: .*the nearest is log-level`},
		{route + "config: other.yaml", `line 4: there is no key "config"`},
		{route + "    alway: []", `line 4: .*the nearest is always`},
		{route + "    always:\n      - short-ids\n      - alternate-role", `line 4: .*no step "alternate-role"; the nearest is alternate-roles`},
		{route + "    always: [cut]", `line 4: .*cut needs a refusal`},
		{route + "    without: [blank-txt]", `line 4: .*the nearest is blank-text`},
		{route + "    api: openai-completion", `line 4: .*the nearest is openai-completions`},
		{route + "    listen: :1", `line 4: listen is about the whole proxy`},
		{route + "    recover: maybe", `line 4: recover must be true or false`},
		{route + "    recover:", `line 4: recover has no value`},
		{route + "    attempts: 1.5", `line 4: attempts must be a whole number`},
		{route + "    attempts: 010", `line 4: .*octal`},
		{route + "    attempts: -1", `line 4: .*must not be negative`},
		{route + "    model: [a]", `line 4: model must be a single value`},
		{route + "    model: !env NAME", `line 4: .*YAML tag`},
		{route + "    always: {short-ids: true}", `line 4: always must be a list`},
		{route + "    <<: {fit: true}", `line 4: << is not supported`},
		{route + "    upstream: " + url, `line 4: upstream is given twice, first on line 3`},
		{route + "    url: " + url, `line 2: --url: the path is not that of a known API`},
		{route + "drain-timeout: 45", `line 4: .*a duration with a unit`},
		{route + "log-level: loud", `line 4: --log-level must be`},
		{route + "provider: mistral", `line 4: .*about --upstream, which is not given`},
		{route + "prefix: /b", `line 4: prefix belongs in an item of routes`},
		{route + "route: /a=" + url, `line 2: the prefix /a is given twice`},
		{route + "  - prefix: /a/", `line 4: the prefix /a is given twice`},
		{route + "  - prefix: /b", `line 4: the route has no upstream`},
		{route + "  - upstream: " + url, `line 4: the route has no prefix`},
		{route + "  - {prefix: /}\nupstream: " + url, `line 4: the prefix / takes the same paths`},
		{route + "---\nfit: true", `line 4: a second document`},
		{route + "\tfit: true", `line \d: .*indented with spaces`},
		{route + "  - prefix: " + url, `line 4: prefix must be a path`},
		{route + "  - " + url, `line 4: a route must consist of`},
		{route + url + ": true", `line 4: there is no such key`},
		{route + "always: " + url, `line 4: .*no such step`},
		{route + "api: " + url, `line 4: .*no such API`},
		{route + "fit: " + url, `line 4: fit must be`},
		{route + "listen: " + url, `line 4: --listen must be HOST:PORT`},
		{"upstream: a.example.com/?key=SECRET", `line 1: --upstream must be an http or https URL`},
		{"routes:\n  prefix: /a", `line 2: routes must be a list`},
		{"upstream:" + url, `line 1: the file must consist of`},
		{"# nothing\n", `--upstream must be`},
	} {
		t.Run(c.problem, func(t *testing.T) {
			for _, file := range []string{c.file, "\ufeff" + strings.ReplaceAll(c.file, "\n", "\r\n")} {
				_, err := configure(t, file)
				require.Error(t, err)
				assert.Regexp(t, "input: "+c.problem, err.Error())
				assert.NotContains(t, err.Error(), "SECRET")
			}
		})
	}
}

func TestAMistakeInAVariableNamesIt(t *testing.T) {
	t.Setenv("TURNWASH_ALWAYS", "short-id")
	_, err := configure(t, "")
	assert.Regexp(t, `^TURNWASH_ALWAYS: .*the nearest is short-ids$`, err)
}

func TestTheSidecarPageHasASoundFile(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/sidecar.md")
	require.NoError(t, err)
	_, page, _ := strings.Cut(string(manual), "```yaml")
	file, _, _ := strings.Cut(page, "```")
	routes, err := configure(t, file)
	require.NoError(t, err)
	assert.Equal(t, []string{"short-ids", "alternate-roles"}, routes["/acme"].always)
}

func TestAFileOfTheFirstReleaseOpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/released.yaml")
	require.NoError(t, err)
	routes, err := configure(t, string(file))
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"/", "/short", "/anthropic", "/acme"}, slices.Collect(maps.Keys(routes)))
	assert.True(t, routes["/anthropic"].minimal)
	assert.Equal(t, "https://api.mistral.ai/v1/chat/completions", routes["/"].target.url)
	assert.Equal(t, &proxyFlags{
		server: proxy.Server{Listen: "127.0.0.1:8787", Admin: "0.0.0.0:9090", Delay: 5 * time.Second, Drain: 2 * time.Minute},
		shared: shared{logFormat: "json", logLevel: "WARN", maxMemory: 256 << 20},
		routes: []string{"/short/=https://short.example.com"},
		routeFlags: routeFlags{
			upstreams: []string{"https://gateway.example.com/?key=k"},
			target:    Target{stated: provider.Target{Provider: "acme", API: provider.ChatCompletions, Model: "3.10", Reasoning: true}},
			servingFlags: servingFlags{
				recovery: true, fit: true, dryRun: true, failClosed: true, attempts: 7, lessons: "lessons.json",
				handling: proxy.Handling{HeaderTimeout: 90 * time.Second, NoWebSocket: true, SaveRefused: "refused"},
				Rules: Rules{
					always: []string{"short-ids", "alternate-roles"}, without: []string{"blank-text", "recovery"},
					MaxBytes: 1000, dropOrphans: true, imageBytes: 2000, imagePixels: 3000,
					budget: provider.Budget{Bytes: 1, Images: 2, Documents: 3, Tokens: 4, KeepImages: 5, ResultBytes: 6},
				},
			},
		},
	}, routes["/acme"])
}
