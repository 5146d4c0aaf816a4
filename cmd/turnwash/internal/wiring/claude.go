package wiring

import (
	"cmp"
	"errors"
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

func wireClaude(w *wirer) error {
	own, err := takeClaudeSettings(w)
	if err != nil {
		return err
	}
	env, source, err := claudeEnvironment(w, own)
	if err != nil {
		return err
	}
	for _, name := range claudeSwitches {
		if !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(env[name])) {
			return fmt.Errorf("with %s it connects in a way that the proxy cannot", name)
		}
	}
	if err := w.checkNetwork(env, "its settings"); err != nil {
		return err
	}
	upstream := cmp.Or(env[anthropicVariable], anthropicBase)
	baseURL, err := w.route("/anthropic", anthropicVariable+" in "+source, upstream)
	if err != nil {
		return err
	}
	w.setenv(anthropicVariable, baseURL)

	added := environment{anthropicVariable: baseURL, noBackground: "1"}
	if hosts, needed := withLoopback(env); needed {
		added["NO_PROXY"], added["no_proxy"] = hosts, hosts
	}
	overlay := []byte(own)
	for name, value := range added {
		if overlay, err = withMember(overlay, value, "env", name); err != nil {
			return err
		}
	}
	// The settings go in a file, because they may hold the user's API key, and arguments are visible in ps.
	path, err := w.writeOverlay("settings.json", overlay)
	if err != nil {
		return err
	}
	w.args = slices.Insert(w.args, 0, "--settings", path)
	w.notef("behind a custom URL Claude Code does not fetch your organization's policy, " +
		"and here its background sessions are off; turnwash heal has neither effect.")
	return nil
}

// takeClaudeSettings removes each --settings from the arguments, and returns the JSON of the
// last, which is the only one that counts.
func takeClaudeSettings(w *wirer) (text string, err error) {
	value, given := w.args.last("--settings")
	if !given {
		return "{}", nil
	}
	for _, o := range slices.Backward(w.args.options("--settings")) {
		w.args = slices.Delete(w.args, o.start, o.end)
	}
	source, text := "the value of --settings", value
	if !strings.HasPrefix(strings.TrimSpace(value), "{") {
		source = resolve(w.dir, value)
		if text, err = readText(source); err != nil {
			return "", err
		}
	}
	_, err = strictJSON(source, text)
	return text, err
}

// claudeEnvironment returns Claude Code's environment after the "env" objects of all its settings are
// applied, and the source that set the base URL. The argument own is the JSON of the user's --settings.
func claudeEnvironment(w *wirer, own string) (env environment, source string, err error) {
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
			s, err = strictJSON(flag, own)
		} else {
			s, err = strictJSON.read(layer)
		}
		if err != nil {
			return nil, "", err
		}
		set := environment{}
		for name, value := range s.object("env") {
			set[name] = fmt.Sprint(value)
		}
		if _, ok := set[anthropicVariable]; ok {
			source = layer
		}
		env = set.over(env)
	}
	switch {
	case slices.Contains(managed, source):
		return nil, "", fmt.Errorf("an administrator sets its base URL in %s", source)
	case slices.Contains(project, source) && !slices.Contains(user, source) && !claudeTrusts(w, state):
		return nil, "", errors.New(source + " names a base URL, and you have not trusted that folder yet")
	}
	return env, source, nil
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
	state, _ := strictJSON.read(statePath) // if the file cannot be read, no folder is trusted
	dirs := ancestors(w.dir)
	if top := checkoutOf(w.dir); top != "" {
		dirs = append(dirs[:slices.Index(dirs, top)+1], mainCheckoutOf(w.dir))
	}
	return w.args.has("-p", "--print") || slices.ContainsFunc(dirs, func(dir string) bool {
		return state.get("projects", filepath.ToSlash(dir), "hasTrustDialogAccepted") == true
	})
}
