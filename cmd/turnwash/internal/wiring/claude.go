package wiring

import (
	"cmp"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// Claude Code is pointed at the proxy by a temporary file given to --settings. That file overrides all
// other settings except an administrator's.
var claudeCode = agent{
	name: "Claude Code", programs: []string{"claude"}, packages: []string{"@anthropic-ai/claude-code"},
	unwired: []mode{
		{"agents attach respawn daemon --bg --background --tmux", outlivesProxy},
		{"ultrareview --cloud --environment --desktop", runsElsewhere},
		{"remote-control --remote-control --rc --teleport", "needs Anthropic's own URL"},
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

var claudeKeys = []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"}

var errForeign = errors.New("it is from a program that inherited Claude Code's base URL, and may be for another host")

// A claudeRun follows the settings of a running Claude Code.
type claudeRun struct {
	*wirer
	folder, state string // the paths of ~/.claude and ~/.claude.json
	project       string // the folder whose settings it loads
	own           string // the JSON of the user's --settings

	merged settings // as it has applied them so far
	// variables is its environment. Settings only add to that: a variable outlasts the file that set it.
	variables environment
	applied   []string        // the texts of the files, as last read
	verdicts  map[string]bool // those of accepts

	history history
	// sources says where each key that no settings state came from: the key's helper, or "" for a login.
	sources  map[string]string
	children claudeChildren
}

func wireClaude(w *wirer) {
	own := takeClaudeSettings(w)
	c := &claudeRun{
		wirer: w, folder: filepath.Join(w.env.home(), ".claude"), state: filepath.Join(w.env.home(), ".claude.json"),
		project: w.dir, own: own, variables: w.env, verdicts: map[string]bool{}, sources: map[string]string{},
	}
	if dir := w.env["CLAUDE_CONFIG_DIR"]; dir != "" {
		c.folder, c.state = resolve(w.dir, dir), filepath.Join(resolve(w.dir, dir), ".claude.json")
	}
	c.checkPolicy()
	if !c.accepts(own) {
		w.failf("it ignores the settings of --settings, and would ignore turnwash's with them")
	}
	if w.err != nil {
		return
	}
	c.reload()
	w.fail(c.history[0].err)
	baseURL := w.route("/anthropic", c.choose, c.history[0].upstream)
	w.setenv(anthropicVariable, baseURL)

	added := exemptLoopback(c.variables).over(environment{anthropicVariable: baseURL, noBackground: "1"})
	c.children.install(w, added, c.variables, c.merged.get("sandbox", "enabled") == true)
	overlay := w.withMember("--settings", own, "/env", added.over(claudeVariables(objectIn(own))))
	// The settings go in a file, because they may hold the user's API key, and arguments are visible in ps.
	w.addArguments(0, "--settings", w.writeOverlay("settings.json", overlay))
	w.poll(c.reload) // settings that no request was made with still leave their variables behind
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

// checkPolicy fails if an organization has a policy for Claude Code, which it skips behind a custom URL.
func (c *claudeRun) checkPolicy() {
	const skipped = "behind the proxy it would skip your organization's policy"
	remote := filepath.Join(c.folder, "remote-settings.json")
	for _, path := range []string{remote, filepath.Join(c.folder, "policy-limits.json")} {
		if !isBlank(map[string]any(c.read(c.strictJSON, path))) {
			c.failf("%s (%s)", skipped, path)
		}
	}
	plan := objectInFile(c.state).text("oauthAccount", "organizationType") +
		objectInFile(filepath.Join(c.folder, ".credentials.json")).text("claudeAiOauth", "subscriptionType")
	if !exists(remote) && (strings.Contains(plan, "team") || strings.Contains(plan, "enterprise")) {
		c.failf("%s, which it has yet to fetch", skipped)
	}
}

// reload adds to the history if the settings have changed.
func (c *claudeRun) reload() {
	var d destination
	changed := false
	if d.err = c.try(func() { changed = c.apply() }); !changed {
		return
	}
	d.err = cmp.Or(d.err, c.try(func() {
		for _, name := range claudeSwitches {
			if c.variables.isOn(name) {
				c.failf("with %s it connects in a way that the proxy cannot", name)
			}
		}
		c.checkNetwork(c.variables, "its settings")
		d.upstream = c.parseUpstream(anthropicVariable, cmp.Or(c.variables[anthropicVariable], anthropicBase))
	}))
	d.keys = c.variables.values(claudeKeys...)
	if helper := c.helper(); helper != "" {
		d.keys = append(d.keys, helper)
	}
	for line := range strings.Lines(c.variables["ANTHROPIC_CUSTOM_HEADERS"]) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			d.keys = append(d.keys, http.CanonicalHeaderKey(strings.TrimSpace(name))+": "+strings.TrimSpace(value))
		}
	}
	c.history = c.history.with(d)
	_ = c.try(func() { c.children.restore(c.wirer, c.variables) }) // a child that keeps the proxy's URL is refused
}

// helper returns what stands in the history for the keys that only Claude Code can get, or "".
func (c *claudeRun) helper() string {
	return cmp.Or(c.merged.text("apiKeyHelper"), c.variables["CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR"])
}

func (c *claudeRun) choose(r *http.Request, route *proxy.Route) error {
	isClaude := strings.HasPrefix(r.Header.Get("X-App"), "cli") || strings.HasPrefix(r.UserAgent(), "claude-")
	if !isClaude && r.Method != http.MethodHead { // its check of the connection does not say whose it is
		return errForeign
	}
	c.followSession(r.Header.Get("X-Claude-Code-Session-Id"))
	c.reload()
	return c.history.choose(c.statedKeys(r), route)
}

// statedKeys returns the keys of a request as the history has them: a helper in place of its key, and no login.
func (c *claudeRun) statedKeys(r *http.Request) (keys []string) {
	r = r.Clone(r.Context())
	for name := range r.Header { // a custom header may be a key too
		if line := name + ": " + r.Header.Get(name); c.history.knows(line) {
			keys = append(keys, line)
			r.Header.Del(name)
		}
	}
	hasLogin := strings.Contains(strings.Join(r.Header.Values("Anthropic-Beta"), ","), "oauth-")
	for _, key := range keysOf(r) {
		source, seen := c.sources[key]
		switch {
		case c.history.knows(key):
			source = key
		case seen, hasLogin && key == bearerOf(r):
		case c.helper() != "":
			source = c.helper()
			c.sources[key] = source
		case strings.HasPrefix(key, "sk-ant-"), key == objectInFile(c.state).text("primaryApiKey"):
			c.sources[key] = "" // that of a Console login, which may be in the keychain
		default:
			source = key // no destination has it
		}
		if source != "" {
			keys = append(keys, source)
		}
	}
	return keys
}
