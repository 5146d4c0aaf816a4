package wiring

import (
	"cmp"
	_ "embed" // for the extension
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// pi is pointed at the proxy by an extension, pi.js, given with -e. The extension picks a request's route
// by the host that the request was going to, so an overlooked setting cannot send an API key to another host.
var pi = agent{
	name: "pi", program: "pi", packages: []string{"@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"},
	unwired: []mode{
		{commands: []string{"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"},
			why: "talks to no model"},
	},
	wire: wirePi,
}

//go:embed pi.js
var piExtension string

// piVendors are the built-in providers that are wired once they have a key or a login.
var piVendors = []struct {
	id, base string
	keys     []string
}{
	{"anthropic", anthropicBase, []string{"ANTHROPIC_API_KEY", "ANTHROPIC_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"}},
	{"openai", openAIBase, []string{"OPENAI_API_KEY"}},
	{"google", geminiBase, []string{"GEMINI_API_KEY"}},
	{"openrouter", "https://openrouter.ai", []string{"OPENROUTER_API_KEY"}},
	{"mistral", "https://api.mistral.ai", []string{"MISTRAL_API_KEY"}},
	{"deepseek", "https://api.deepseek.com", []string{"DEEPSEEK_API_KEY"}},
	{"xai", "https://api.x.ai", []string{"XAI_API_KEY"}},
	{"groq", "https://api.groq.com", []string{"GROQ_API_KEY"}},
	{"cerebras", "https://api.cerebras.ai", []string{"CEREBRAS_API_KEY"}},
}

// A piRoute is an element of the extension's list.
type piRoute struct {
	Upstream string `json:"upstream"`
	Proxy    string `json:"proxy"`
}

func wirePi(w *wirer) {
	stated, _ := w.args.last("--agent-dir")
	folder := resolve(w.dir, w.expandHome(cmp.Or(stated, w.env["PI_CODING_AGENT_DIR"], "~/.pi/agent")))
	path := filepath.Join(folder, "settings.json")
	if own := w.read(w.commentedJSON, path).text("httpProxy"); own != "" {
		w.checkNetwork(w.env.over(environment{"HTTPS_PROXY": own}), path)
	}
	var routes []piRoute
	for i, origin := range piOrigins(w, folder) {
		routes = append(routes, piRoute{origin, w.route("/pi-"+strconv.Itoa(i), "a baseUrl in its models.json", origin)})
	}
	list, err := json.Marshal(routes)
	w.fail(err)
	extension := w.writeOverlay("turnwash.js", []byte(strings.Replace(piExtension, "ROUTES", string(list), 1)))
	w.args = slices.Insert(w.args, 0, "-e", extension)
}

// piOrigins returns the scheme and host of each server that pi is set up for.
func piOrigins(w *wirer, folder string) (origins []string) {
	providers := w.read(w.commentedJSON, filepath.Join(folder, "models.json")).object("providers")
	logins := w.read(w.strictJSON, filepath.Join(folder, "auth.json")) // only the providers' names are used
	add := func(base string) {
		// pi sends HTTP requests only to HTTP URLs, so other values need no route.
		if u, err := proxy.ParseURL("baseUrl", base); err == nil {
			origins = append(origins, u.Scheme+"://"+u.Host)
		}
	}
	for id := range providers {
		add(providers.text(id, "baseUrl"))
		list, _ := providers.get(id, "models").([]any)
		for _, model := range list {
			model, _ := model.(map[string]any)
			add(settings(model).text("baseUrl"))
		}
	}
	for _, vendor := range piVendors {
		inUse := logins[vendor.id] != nil || w.env.first(vendor.keys...) != ""
		if inUse && providers.text(vendor.id, "baseUrl") == "" {
			add(vendor.base)
		}
		delete(logins, vendor.id)
	}
	for _, id := range logins.names() { // only providers that are not in piVendors are left
		if providers.text(id, "baseUrl") == "" {
			const format = "pi's provider %s gets no repairs: models.json has no baseUrl for it. Instead, %s."
			w.notef(format, id, healOrProxy)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}
