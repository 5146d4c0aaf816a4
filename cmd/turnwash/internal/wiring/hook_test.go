//go:build unix

package wiring

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

func TestAgentsThatLoadTheHook(t *testing.T) {
	const settings = "home/.gemini/settings.json"
	checkAll(t, map[string]scenario{
		"Gemini CLI":            {command: "gemini", files: files{"work/.env": "GOOGLE_GEMINI_BASE_URL=https://a.example"}, want: "hook"},
		"its sandbox":           {command: "gemini", files: files{settings: `{/**/"tools":{"sandbox":"docker"}}`}, note: "sandbox"},
		"a sandbox in .env":     {command: "gemini", files: files{"home/.gemini/.env": "GEMINI_SANDBOX=true"}, note: "sandbox"},
		"a sandbox that is off": {command: "gemini", env: "GEMINI_SANDBOX=false", files: files{settings: `{"tools":{"sandbox":true}}`}, want: "hook"},
		"a broken file":         {command: "gemini", files: files{settings: "{SECRET"}, note: settings},
		"pi":                    {command: "pi", want: "hook"},
		"its subcommand":        {command: "pi install x", note: "no model"},
		"opencode's server":     {command: "opencode serve", want: "hook"},
		"without plugins":       {command: "opencode", env: "OPENCODE_PURE=1", note: "plugin"},
		"another's server":      {command: "opencode run --server http://a.example", note: "another process"},
		"its service":           {command: "opencode service start", note: "outlive"},
		"of unknown version":    {command: "opencode", files: files{"bin/opencode": "#!/bin/sh\nexit 1"}, note: "--help"},
	})
}

func TestOpencode2RunsWithoutItsService(t *testing.T) {
	version2 := files{"bin/opencode": `#!/bin/sh
echo '  --print-logs  (server logs require --standalone)'; [ "$1" = acp ] || echo '  --standalone'`}
	for command, want := range map[string]string{
		"opencode": "opencode --standalone", "opencode run hi": "opencode --standalone run hi",
		"opencode run --standalone": "opencode run --standalone", "opencode acp": "opencode acp",
	} {
		assert.Equal(t, strings.Fields(want), scenario{command: command, files: version2, want: "hook"}.check(t).Command)
	}
	assert.Equal(t, []string{"opencode", "run"}, scenario{command: "opencode run", want: "hook"}.check(t).Command)
}

func TestOpencodeKeepsTheUsersOwnOverlay(t *testing.T) {
	const own = `{"permission":{"z":"allow","a":"deny"},"plugin":["own"`
	w := scenario{command: "opencode", env: opencodeOverlay + "=" + own + "],}", want: "hook"}.check(t)
	assert.Equal(t, own+`,"`+fileURL(w.scratch)+`"]}`, newEnvironment(w.Env)[opencodeOverlay])
}

// standIn is an agent for Node. It loads a module if it is given one, and prints what comes of its requests.
const standIn = `import http from "node:http";
import fs from "node:fs";
const [upstream, module] = process.argv.slice(2);
if (module) {
	const entry = (await import("data:text/javascript," + encodeURIComponent(fs.readFileSync(module)))).default;
	for (const _ of "twice") typeof entry === "function" ? entry() : await entry.server();
}
const post = { method: "POST", body: "{}", headers: { "x-api-key": "k" } };
const show = async (...args) => console.log(await (await fetch(...args)).text());
await show(upstream + "/a%2Fb/v1/messages?beta=true", post);
await show(new Request(upstream + "/responses", post));
await show(upstream + "/oauth/token", post);
await show(upstream + "/v1/messages");
await new Promise((done) => http.request(upstream + "/v1internal:generateContent", post, (r) => r.on("data", (d) => done(console.log(String(d))))).end());
console.log(Object.entries(process.env).filter(([name]) => /turnwash|npm_|node_opt|opencode/i.test(name)).join(" "));
`

func TestTheHookDivertsOnlyModelCallsAndLeavesNoTrace(t *testing.T) {
	node, err := exec.LookPath("node")
	if err == nil {
		err = exec.Command(node, "-e", "URL.canParse('')").Run()
	}
	if err != nil {
		t.Skip("there is no recent Node")
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("X-Api-Key"))
	}))
	t.Cleanup(upstream.Close)
	for command, module := range map[string]string{"gemini": "", "opencode": "index.js", "pi": "turnwash.js"} {
		t.Run(command, func(t *testing.T) {
			server := httptest.NewUnstartedServer(nil)
			l := scenario{command: command, env: "NODE_OPTIONS=--no-warnings GEMINI_CLI_NO_RELAUNCH=1", files: files{"agent.mjs": standIn}}.launch(t)
			plan, err := Wire(l, "http://"+server.Listener.Addr().String())
			require.NoError(t, err)
			t.Cleanup(plan.Close)
			plan.Routes[0].MaxBytes = 1 << 20
			p := proxy.New(plan.Routes, slog.New(slog.DiscardHandler))
			server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				recorder := httptest.NewRecorder()
				p.ServeHTTP(recorder, r)
				_, _ = io.WriteString(w, "via proxy "+recorder.Body.String())
			})
			server.Start()
			t.Cleanup(server.Close)

			cmd := exec.Command(node, filepath.Join(l.Root, "agent.mjs"), upstream.URL)
			byNodeFetch := "via proxy "
			if cmd.Env = slices.Concat(l.Environ, plan.Env); module != "" {
				cmd.Args, byNodeFetch = append(cmd.Args, filepath.Join(plan.scratch, module)), ""
			}
			output, err := cmd.CombinedOutput()
			require.NoError(t, err, string(output))
			assert.Equal(t, "via proxy /a%2Fb/v1/messages?beta=true k\nvia proxy /responses k\n/oauth/token k\n/v1/messages \n"+
				byNodeFetch+"/v1internal:generateContent k\nNODE_OPTIONS,--no-warnings\n", string(output))
		})
	}
}

func TestOnlyTheHookCanNameAnUpstream(t *testing.T) {
	w, other := scenario{command: "pi", want: "hook"}.check(t), scenario{command: "pi", want: "hook"}.check(t)
	request := fmt.Sprintf("/%x/v1/messages", "https://a.example")
	assert.Equal(t, "https://a.example/v1/messages", w.send(proxyURL+w.Routes[0].Prefix+request))
	assert.Equal(t, "no route", w.send(proxyURL+other.Routes[0].Prefix+request))
	assert.Contains(t, w.send(proxyURL+w.Routes[0].Prefix+"/v1/messages"), "http or https")
	assert.NotContains(t, strings.Join(append(w.Env, w.Command...), " "), w.Routes[0].Prefix)
}
