package wiring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// apply reads the settings files and, if any has changed, applies them as Claude Code does.
func (c *claudeRun) apply() (changed bool) {
	user, project, managed := c.files()
	paths := slices.Concat(user, project, []string{"--settings"}, managed)
	texts := make([]string, len(paths))
	for i, path := range paths {
		if texts[i] = c.own; path != "--settings" {
			var err error
			texts[i], err = readText(path)
			c.fail(err)
		}
	}
	if slices.Equal(texts, c.applied) {
		return false
	}
	c.applied, c.merged = texts, settings{}
	state := objectInFile(c.state)
	c.merged.merge(settings{"env": state["env"]})
	for i, path := range paths {
		s := objectIn(texts[i]) // Claude Code ignores a file that is not JSON
		switch namesURL := s.get("env", anthropicVariable) != nil; {
		case slices.Contains(managed, path):
			if namesURL || s["allowedProviders"] != nil {
				c.failf("an administrator chooses its provider in %s", path)
			}
		case slices.Contains(project, path) && !slices.Contains(user, path) && !c.trusts(state):
			if namesURL && objectIn(c.own).get("env", anthropicVariable) == nil {
				c.failf("%s names a base URL, and you have not trusted that folder yet", path)
			}
		case !c.accepts(texts[i]):
			continue
		}
		c.merged.merge(s)
	}
	c.variables = claudeVariables(c.merged).over(c.variables)
	return true
}

func claudeVariables(s settings) environment {
	env := environment{}
	for name, value := range s.object("env") {
		env[name] = fmt.Sprint(value)
	}
	return env
}

// files returns the settings files that Claude Code loads with these arguments. Later files win.
func (c *claudeRun) files() (user, project, managed []string) {
	sources, limited := c.args.last("--setting-sources")
	loads := func(source string) bool {
		return !c.args.has("--restricted") && (!limited || strings.Contains(sources, source))
	}
	if loads("user") {
		user = append(user, filepath.Join(c.folder, "settings.json"))
	}
	if loads("project") {
		project = append(project, filepath.Join(c.project, ".claude", "settings.json"))
	}
	if loads("local") {
		for _, dir := range []string{c.project, cmp.Or(mainCheckoutOf(c.project), c.project)} {
			project = append(project, filepath.Join(dir, ".claude", "settings.local.json"))
		}
	}
	dropIns, _ := filepath.Glob(c.systemPath(claudeSystem, "managed-settings.d/*.json")) // the pattern is valid
	return user, project, append([]string{c.systemPath(claudeSystem, "managed-settings.json")}, dropIns...)
}

// trusts reports whether Claude Code applies the project's settings without asking first.
func (c *claudeRun) trusts(state settings) bool {
	dirs := ancestors(c.project)
	if top := checkoutOf(c.project); top != "" {
		dirs = append(dirs[:slices.Index(dirs, top)+1], mainCheckoutOf(c.project))
	}
	return c.args.has("-p", "--print") || slices.ContainsFunc(dirs, func(dir string) bool {
		return state.get("projects", filepath.ToSlash(dir), "hasTrustDialogAccepted") == true
	})
}

// accepts reports whether Claude Code would use these settings, or ignore them all for breaking its schema.
// Only it knows that schema, so it is asked, with a copy that has no variables and can reach no host.
// A file that chooses no host or key is not asked about, and no answer counts as yes.
func (c *claudeRun) accepts(text string) bool {
	s := objectIn(text)
	if len(s) == 0 || text != c.own && len(s.object("env")) == 0 && s["apiKeyHelper"] == nil {
		return true
	}
	if s.object("env") != nil {
		text = c.withMember("a settings file", text, "/env", environment{anthropicVariable: nowhere})
	}
	if _, asked := c.verdicts[text]; !asked && c.err == nil {
		env := environment{
			"CLAUDE_CONFIG_DIR": filepath.Dir(c.writeOverlay("question/settings.json", text)),
			anthropicVariable:   nowhere, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		}
		for _, name := range slices.Concat(claudeSwitches, claudeKeys) {
			env[name] = ""
		}
		answer, _ := c.ask(`{"type":"control_request","request_id":"1","request":{"subtype":"get_settings"}}`+"\n", env,
			"--print", "--bare", "--strict-mcp-config", "--setting-sources=user", `--settings={"apiKeyHelper":""}`,
			"--input-format=stream-json", "--output-format=stream-json", "--verbose")
		c.verdicts[text] = strings.Contains(answer, `"source":"userSettings"`) ||
			!strings.Contains(answer, `"source":"flagSettings"`)
	}
	return c.verdicts[text]
}

// nowhere is a URL on which nothing can listen.
const nowhere = "http://127.0.0.1:0"

// followSession finds the folder of a session, which /cd changes. A session that enters a git
// worktree keeps the settings that it had, unless it was started for one.
func (c *claudeRun) followSession(id string) {
	running, _ := filepath.Glob(filepath.Join(c.folder, "sessions", "*.json")) // a bad pattern finds nothing
	for _, path := range running {
		session := objectInFile(path)
		if dir := session.text("cwd"); id != "" && session.text("sessionId") == id && dir != "" &&
			(mainCheckoutOf(dir) == checkoutOf(dir) || c.args.has("-w", "--worktree")) {
			c.project = dir
		}
	}
}
