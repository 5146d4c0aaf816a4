package wiring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Claude Code is pointed at the proxy by a temporary file given to --settings. That file overrides all
// other settings except an administrator's.
var claudeCode = agent{
	name: "Claude Code", program: "claude", packages: []string{"@anthropic-ai/claude-code"},
	unwired: []mode{
		{commands: []string{"agents", "attach", "respawn", "daemon"}, why: outlivesProxy},
		{flags: []string{"--bg", "--background", "--tmux"}, why: outlivesProxy},
		{flags: []string{"--cloud", "--environment", "--desktop"}, commands: []string{"ultrareview"}, why: runsElsewhere},
		{flags: []string{"--remote-control", "--rc", "--teleport"}, commands: []string{"remote-control"},
			why: "needs Anthropic's own URL"},
	},
	wire: wireClaude,
}

const (
	anthropicVariable = "ANTHROPIC_BASE_URL"
	anthropicBase     = "https://api.anthropic.com"
	// noBackground keeps Claude Code from starting its background service, which would go on using
	// the proxy's URL after the proxy has exited.
	noBackground = "CLAUDE_CODE_DISABLE_AGENT_VIEW"
)

var claudeSystem = systemFolder{
	"/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`,
}

// claudeSwitches are the variables that make Claude Code connect in a way that the proxy cannot copy.
var claudeSwitches = []string{
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_GATEWAY",
	"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "CLAUDE_CODE_CLIENT_CERT", "ANTHROPIC_UNIX_SOCKET",
}

func wireClaude(w *wirer) {
	own := takeClaudeSettings(w)
	env, source := claudeEnvironment(w, own)
	for _, name := range claudeSwitches {
		if !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(env[name])) {
			w.failf("with %s it connects in a way that the proxy cannot", name)
		}
	}
	w.checkNetwork(env, "its settings")
	baseURL := w.route("/anthropic", anthropicVariable+" in "+source, cmp.Or(env[anthropicVariable], anthropicBase))
	w.setenv(anthropicVariable, baseURL)

	added := environment{anthropicVariable: baseURL, noBackground: "1"}
	if hosts, needed := withLoopback(env); needed {
		added["NO_PROXY"], added["no_proxy"] = hosts, hosts
	}
	overlay := w.withMember("--settings", own, "/env", added.over(claudeVariables(w.strictJSON("--settings", own))))
	// The settings go in a file, because they may hold the user's API key, and arguments are visible in ps.
	w.args = slices.Insert(w.args, 0, "--settings", w.writeOverlay("settings.json", []byte(overlay)))
	w.notef("behind a custom URL Claude Code does not fetch your organization's policy, " +
		"and here its background sessions are off; turnwash heal has neither effect.")
}

// takeClaudeSettings removes each --settings from the arguments, and returns the JSON of the
// last, which is the only one that counts. It fails unless that is a valid object.
func takeClaudeSettings(w *wirer) string {
	value, given := w.args.last("--settings")
	if !given {
		return "{}"
	}
	for _, o := range slices.Backward(w.args.options("--settings")) {
		w.args = slices.Delete(w.args, o.start, o.end)
	}
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		w.strictJSON("the value of --settings", value)
		return value
	}
	path := resolve(w.dir, value)
	text, err := readText(path)
	w.fail(err)
	w.strictJSON(path, text)
	return text
}

// claudeEnvironment returns Claude Code's environment after the "env" objects of all its settings are
// applied, and the source that set the base URL. The argument own is the JSON of the user's --settings.
func claudeEnvironment(w *wirer, own string) (env environment, source string) {
	folder, state := filepath.Join(w.env.home(), ".claude"), filepath.Join(w.env.home(), ".claude.json")
	if dir := w.env["CLAUDE_CONFIG_DIR"]; dir != "" {
		folder, state = resolve(w.dir, dir), filepath.Join(resolve(w.dir, dir), ".claude.json")
	}
	user, project := claudeFiles(w, folder)
	dropIns, _ := filepath.Glob(w.systemPath(claudeSystem, "managed-settings.d/*.json")) // the pattern is valid
	managed := append([]string{w.systemPath(claudeSystem, "managed-settings.json")}, dropIns...)
	managed = append(managed, filepath.Join(folder, "remote-settings.json"))

	const flag = "--settings"
	env, source = w.env, "the environment"
	for _, layer := range slices.Concat([]string{state}, user, project, []string{flag}, managed) {
		var s settings
		if layer == flag {
			s = w.strictJSON(flag, own)
		} else {
			s = w.read(w.strictJSON, layer)
		}
		set := claudeVariables(s)
		if _, ok := set[anthropicVariable]; ok {
			source = layer
		}
		env = set.over(env)
	}
	switch {
	case slices.Contains(managed, source):
		w.failf("an administrator sets its base URL in %s", source)
	case slices.Contains(project, source) && !slices.Contains(user, source) && !claudeTrusts(w, state):
		w.failf("%s names a base URL, and you have not trusted that folder yet", source)
	}
	return env, source
}

func claudeVariables(s settings) environment {
	env := environment{}
	for name, value := range s.object("env") {
		env[name] = fmt.Sprint(value)
	}
	return env
}

// claudeFiles returns the settings files that Claude Code loads with these arguments. Later files win.
func claudeFiles(w *wirer, folder string) (user, project []string) {
	sources, limited := w.args.last("--setting-sources")
	loads := func(source string) bool {
		return !w.args.has("--restricted") && (!limited || strings.Contains(sources, source))
	}
	if loads("user") {
		user = append(user, filepath.Join(folder, "settings.json"))
	}
	if loads("project") {
		project = append(project, filepath.Join(w.dir, ".claude", "settings.json"))
	}
	if loads("local") {
		for _, dir := range []string{w.dir, cmp.Or(mainCheckoutOf(w.dir), w.dir)} {
			project = append(project, filepath.Join(dir, ".claude", "settings.local.json"))
		}
	}
	return user, project
}

// claudeTrusts reports whether Claude Code applies the folder's settings without asking first.
func claudeTrusts(w *wirer, statePath string) bool {
	state := w.read(w.strictJSON, statePath)
	dirs := ancestors(w.dir)
	if top := checkoutOf(w.dir); top != "" {
		dirs = append(dirs[:slices.Index(dirs, top)+1], mainCheckoutOf(w.dir))
	}
	return w.args.has("-p", "--print") || slices.ContainsFunc(dirs, func(dir string) bool {
		return state.get("projects", filepath.ToSlash(dir), "hasTrustDialogAccepted") == true
	})
}
