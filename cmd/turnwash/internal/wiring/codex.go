package wiring

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// Codex is pointed at the proxy by -c arguments, which override all settings except an administrator's.
var codex = agent{
	name: "Codex", program: "codex", packages: []string{"@openai/codex"},
	unwired: []mode{
		{commands: []string{"agents", "remote-control", "queue"}, why: outlivesProxy},
		{flags: []string{"--remote", "--cloud"}, commands: []string{"cloud"}, why: runsElsewhere},
		{flags: []string{"--oss"}, why: "uses a built-in provider whose URL is no setting"},
	},
	wire: wireCodex,
}

const (
	openAIVariable = "OPENAI_BASE_URL"
	openAIBase     = "https://api.openai.com/v1"
	chatGPTBase    = "https://chatgpt.com/backend-api/codex"
)

var codexSystem = systemFolder{"/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`}

func wireCodex(w *wirer) {
	home := resolve(w.dir, cmp.Or(w.env["CODEX_HOME"], filepath.Join(w.env.home(), ".codex")))
	config := codexConfig(w, home)
	dotenv := filepath.Join(home, ".env")
	env, err := readDotenv(dotenv)
	w.fail(err)
	env = env.over(w.env)
	w.checkNetwork(env, dotenv)
	providers := []string{cmp.Or(config.text("model_provider"), "openai")}
	// A resumed thread keeps the provider that it began with, so every configured provider needs a route.
	if slices.Contains(w.args, "resume") || slices.Contains(w.args, "fork") {
		providers = slices.Concat(providers, config.object("model_providers").names(), []string{"openai"})
	}
	var overrides []string
	for i, id := range providers {
		if slices.Index(providers, id) < i {
			continue
		}
		var setting string
		switch err := w.try(func() { setting = routeCodexProvider(w, config, env, id) }); {
		case err == nil:
			overrides = append(overrides, "-c", setting)
		case i == 0:
			w.fail(err)
		default:
			w.notef("a thread of Codex's provider %s gets no repairs: %v.", id, err)
		}
	}
	// The last -c wins, so the overrides go after the user's own.
	at := 0
	for _, o := range w.args.options("-c", "--config") {
		at = o.end
	}
	w.args = slices.Insert(w.args, at, overrides...)
}

// codexConfig returns the settings that choose a provider. A project's own file cannot set those.
func codexConfig(w *wirer, home string) settings {
	for _, path := range []string{
		w.systemPath(codexSystem, "managed_config.toml"), w.systemPath(codexSystem, "requirements.toml"),
		filepath.Join(home, "managed_config.toml"),
	} {
		for name := range w.read(w.tomlTable, path) {
			if name == "openai_base_url" || strings.Contains(name, "model_provider") {
				w.failf("an administrator sets its provider in %s", path)
			}
		}
	}
	paths := []string{w.systemPath(codexSystem, "config.toml")}
	if !w.args.has("--ignore-user-config") {
		paths = append(paths, filepath.Join(home, "config.toml"))
	}
	profile, _ := w.args.last("-p", "--profile")
	if profile != "" {
		paths = append(paths, filepath.Join(home, profile+".config.toml"))
	}
	config := w.read(w.tomlTable, paths...)
	// Older versions keep their profiles in the main file.
	config.merge(config.object("profiles", cmp.Or(profile, config.text("profile"))))
	for _, o := range w.args.options("-c", "--config") {
		config.merge(codexOverride(o.value))
	}
	return config
}

// codexOverride parses the argument of one -c, such as "a.b=1". A value that is not valid TOML is a string.
func codexOverride(text string) settings {
	key, raw, _ := strings.Cut(text, "=")
	var value any = strings.Trim(strings.TrimSpace(raw), `"'`)
	var parsed map[string]any
	if _, err := toml.Decode("value = "+raw, &parsed); err == nil {
		value = parsed["value"]
	}
	path := strings.Split(strings.TrimSpace(key), ".")
	for _, name := range slices.Backward(path[1:]) {
		value = map[string]any{name: value}
	}
	return settings{path[0]: value}
}

// isPlainName reports whether a name needs no escaping in a dotted TOML key or in a URL.
func isPlainName(name string) bool { return regexp.MustCompile(`^[\w-]+$`).MatchString(name) }

// routeCodexProvider adds the routes of one provider, and returns the -c argument that points Codex at them.
func routeCodexProvider(w *wirer, config settings, env environment, id string) (setting string) {
	key, prefix := "model_providers."+id+".base_url", "/codex-"+id
	if id == "openai" {
		key, prefix = "openai_base_url", "/codex"
	}
	provider, upstream := config.object("model_providers", id), config.text(strings.Split(key, ".")...)
	azureHost := regexp.MustCompile(`(?i)\.azure\.|azure-api\.|azurefd\.|windows\.net`)
	switch {
	case id != "openai" && (provider == nil || provider["aws"] != nil || !isPlainName(id)):
		w.failf("the URL of its provider %s cannot be replaced", id)
	case azureHost.MatchString(upstream):
		w.failf("it recognizes Azure by its URL, and would send different requests to the proxy's")
	case id == "openai" && upstream == "" && env[openAIVariable] != "":
		w.failf("only its older versions read OPENAI_BASE_URL, so set openai_base_url to that or to %s", openAIBase)
	case upstream == "":
		// With a ChatGPT login, Codex's default host is a different one. Those requests have this header.
		if w.route(prefix, key, chatGPTBase); w.err == nil {
			w.Routes[len(w.Routes)-1].Header = "Chatgpt-Account-Id"
		}
	}
	return key + "=" + strconv.Quote(w.route(prefix, "its setting "+key, cmp.Or(upstream, openAIBase)))
}
