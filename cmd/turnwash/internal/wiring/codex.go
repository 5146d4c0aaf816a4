package wiring

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// Codex is pointed at the proxy by -c arguments, which override all settings except an administrator's.
var codex = agent{
	name: "Codex", programs: []string{"codex"}, packages: []string{"@openai/codex"},
	unwired: []mode{
		{"agents remote-control queue", outlivesProxy},
		{"cloud --remote --cloud", runsElsewhere},
		{"--oss", "uses a built-in provider whose URL is no setting"},
	},
	wire: wireCodex,
}

const openAIVariable = "OPENAI_BASE_URL"

var (
	openAIBase  = &url.URL{Scheme: "https", Host: "api.openai.com", Path: "/v1"}
	chatGPTBase = &url.URL{Scheme: "https", Host: "chatgpt.com", Path: "/backend-api/codex"}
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
		providers = slices.Concat(providers, slices.Sorted(maps.Keys(config.object("model_providers"))), []string{"openai"})
	}
	var overrides []string
	for i, id := range providers {
		if slices.Index(providers, id) < i {
			continue
		}
		var setting string
		p := &codexProvider{wirer: w, id: id, home: home, loaded: env, sessions: map[string]destination{}}
		switch err := w.try(func() { setting = p.wire(config) }); {
		case err == nil:
			overrides = append(overrides, "-c", setting)
		case i == 0:
			w.fail(err)
		default:
			w.Notes = append(w.Notes, fmt.Sprintf("a thread of Codex's provider %s gets no repairs: %v.", id, err))
		}
	}
	// The last -c wins, so the overrides go after the user's own.
	at := 0
	for _, o := range w.args.options("-c", "--config") {
		at = o.end
	}
	w.addArguments(at, overrides...)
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

// A codexProvider follows the settings of one provider. Codex reads them again for each new session,
// while a session that is open keeps those that it began with.
type codexProvider struct {
	*wirer
	id, home string
	loaded   environment // with the variables of Codex's .env file
	setting  string      // the name of the one for its URL
	history  history
	sessions map[string]destination // by the session's id
}

// wire adds the provider's route, and returns the -c argument that points Codex at it.
func (p *codexProvider) wire(config settings) (argument string) {
	if p.setting = "model_providers." + p.id + ".base_url"; p.id == "openai" {
		p.setting = "openai_base_url"
	}
	if !p.isIn(config) || !regexp.MustCompile(`^[\w-]+$`).MatchString(p.id) { // it goes into a TOML key and a URL
		p.failf("the URL of its provider %s cannot be replaced", p.id)
	}
	first := p.destination(config)
	p.history = history{first}
	p.fail(first.err)
	hosts := []*url.URL{cmp.Or(first.upstream, chatGPTBase), cmp.Or(first.upstream, openAIBase)}
	return p.setting + "=" + strconv.Quote(p.route("/codex-"+p.id, p.choose, hosts...))
}

func (p *codexProvider) isIn(config settings) bool {
	table := config.object("model_providers", p.id)
	return p.id == "openai" || table != nil && table["aws"] == nil
}

// destination has no upstream if the settings name none.
func (p *codexProvider) destination(config settings) (d destination) {
	d.err = p.try(func() {
		azureHost := regexp.MustCompile(`(?i)\.azure\.|azure-api\.|azurefd\.|windows\.net`)
		switch upstream := config.text(strings.Split(p.setting, ".")...); {
		case azureHost.MatchString(upstream):
			p.failf("it recognizes Azure by its URL, and would send different requests to the proxy's")
		case upstream != "":
			d.upstream = p.parseUpstream("its setting "+p.setting, upstream)
		case p.id == "openai" && p.loaded[openAIVariable] != "":
			p.failf("only its older versions read OPENAI_BASE_URL, so set openai_base_url to that or to %s", openAIBase)
		}
	})
	table, login := config.object("model_providers", p.id), objectInFile(filepath.Join(p.home, "auth.json"))
	d.keys = []string{cmp.Or(p.loaded[table.text("env_key")], table.text("experimental_bearer_token"),
		p.loaded["CODEX_API_KEY"], login.text("OPENAI_API_KEY"))}
	return d
}

func (p *codexProvider) choose(r *http.Request, route *proxy.Route) error {
	keys, id := keysOf(r), cmp.Or(r.Header.Get("Session-Id"), r.Header.Get("Session_id"))
	var config settings
	// Codex starts no session with settings that it cannot parse.
	if p.try(func() { config = codexConfig(p.wirer, p.home) }) == nil && p.isIn(config) {
		p.history = p.history.with(p.destination(config))
	}
	session, isOpen := p.sessions[id]
	if !isOpen {
		if session = p.history[len(p.history)-1]; len(p.sessions) == 0 {
			session = p.history[0] // the first session begins at the launch, long before its first request
		}
		if id != "" {
			p.sessions[id] = session
		}
	}
	// Only Codex has the proxy's URL, so a key that no settings state is that of its login.
	err := slices.Concat(p.history, history{session}).choose(p.history.known(keys), route)
	if r.Header.Get("Chatgpt-Account-Id") != "" {
		route.Upstream = cmp.Or(route.Upstream, chatGPTBase)
	}
	route.Upstream = cmp.Or(route.Upstream, openAIBase)
	return err
}
