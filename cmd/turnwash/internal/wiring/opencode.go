package wiring

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// opencode is pointed at the proxy by JSON in OPENCODE_CONFIG_CONTENT, which overrides all settings
// except an administrator's.
var opencode = agent{
	name: "opencode", program: "opencode", packages: []string{"opencode-ai"},
	unwired: []mode{
		{flags: []string{"--attach"}, commands: []string{"attach"}, why: runsElsewhere},
		{commands: []string{"serve", "web", "acp"}, why: "opens other projects, whose base URLs would be overridden"},
	},
	wire: wireOpencode,
}

const opencodeOverlay = "OPENCODE_CONFIG_CONTENT"

var opencodeSystem = systemFolder{"/etc/opencode", "/Library/Application Support/opencode", `C:\ProgramData\opencode`}

// opencodeVendors are the built-in providers whose URLs are known. The others take theirs from a
// catalog that changes, so they are wired only if the settings give one.
var opencodeVendors = map[string]struct {
	base, variable string
	keys           []string
}{
	"anthropic": {anthropicBase + "/v1", anthropicVariable, []string{"ANTHROPIC_API_KEY"}},
	"openai":    {openAIBase, openAIVariable, []string{"OPENAI_API_KEY"}},
	"google": {geminiBase + "/v1beta", "",
		[]string{"GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY"}},
}

func wireOpencode(w *wirer) {
	config := w.read(w.opencodeJSON, opencodeFiles(w)...)
	if text := w.env[opencodeOverlay]; text != "" {
		config.merge(w.opencodeJSON(opencodeOverlay, text))
	}
	managedDir := cmp.Or(w.env["OPENCODE_TEST_MANAGED_CONFIG_DIR"], w.systemPath(opencodeSystem, ""))
	managed := w.read(w.opencodeJSON, opencodeFilesIn(managedDir)...)
	config.merge(managed)
	logins := opencodeLogins(w)
	if slices.ContainsFunc(logins.names(), func(id string) bool { return logins.text(id, "type") == "wellknown" }) {
		w.failf("it fetches settings from your organization, which may name a base URL")
	}
	overlay := cmp.Or(w.env[opencodeOverlay], "{}")
	own, urls := w.commentedJSON(opencodeOverlay, overlay), settings{}
	for i, id := range opencodeProviders(w, config, logins) {
		var baseURL string
		err := w.try(func() {
			if managed.get("provider", id) != nil {
				w.failf("an administrator sets it up")
			}
			if logins.text(id, "type") == "oauth" {
				w.failf("its login chooses the URL")
			}
			upstream := opencodeUpstream(w, id, config.object("provider", id))
			baseURL = w.route("/opencode-"+strconv.Itoa(i), "its base URL", upstream)
		})
		if err != nil {
			w.notef("opencode's provider %s gets no repairs: %v. Instead, %s.", id, err, healOrProxy)
		} else {
			urls[id] = map[string]any{"options": map[string]any{"baseURL": baseURL}}
		}
	}
	own.merge(settings{"provider": map[string]any(urls)})
	w.setenv(opencodeOverlay, w.withMember(opencodeOverlay, overlay, "/provider", own["provider"]))
}

// opencodeLogins returns the stored logins by provider. Only the type of each is used.
func opencodeLogins(w *wirer) settings {
	if text := w.env["OPENCODE_AUTH_CONTENT"]; text != "" {
		return w.strictJSON("OPENCODE_AUTH_CONTENT", text)
	}
	data := cmp.Or(w.env["XDG_DATA_HOME"], filepath.Join(w.env.home(), ".local", "share"))
	return w.read(w.strictJSON, filepath.Join(data, "opencode", "auth.json"))
}

// opencodeProviders returns the ids of the providers in use. The overlay must name no others, because
// opencode enables every provider that its settings name.
func opencodeProviders(w *wirer, config, logins settings) []string {
	ids := slices.Concat(config.object("provider").names(), logins.names())
	for id, vendor := range opencodeVendors {
		if w.env.first(vendor.keys...) != "" {
			ids = append(ids, id)
		}
	}
	enabled, limited := config.get("enabled_providers").([]any)
	disabled, _ := config.get("disabled_providers").([]any)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return limited && !slices.Contains(enabled, any(id)) || slices.Contains(disabled, any(id))
	})
	slices.Sort(ids)
	return slices.Compact(ids)
}

// opencodeUpstream returns the one base URL that all the models of a provider use.
func opencodeUpstream(w *wirer, id string, provider settings) string {
	// These providers and SDKs sign their URL, or build their requests from it.
	boundToURL := regexp.MustCompile(`bedrock|azure|vertex|copilot|cloudflare|gitlab|sap-ai`)
	if boundToURL.MatchString(id + " " + provider.text("npm")) {
		w.failf("its requests depend on its URL")
	}
	upstream := provider.text("options", "baseURL")
	if upstream == "" {
		// A model can have its own URL, which a baseURL for the whole provider would override.
		models := provider.object("models")
		if slices.ContainsFunc(models.names(), func(m string) bool { return models.get(m, "provider") != nil }) {
			w.failf("its models have providers of their own")
		}
		vendor, known := opencodeVendors[id]
		switch api := provider.text("api"); {
		case api != "" && !known:
			upstream = api
		case api == "" && known && provider["npm"] == nil:
			upstream = cmp.Or(w.env[vendor.variable], vendor.base)
		default:
			w.failf("its settings have no options.baseURL")
		}
	}
	shellVariable := regexp.MustCompile(`\$\{([^}]+)\}`)
	upstream = shellVariable.ReplaceAllStringFunc(upstream, func(ref string) string {
		return cmp.Or(w.env[ref[len("${"):len(ref)-len("}")]], ref)
	})
	if strings.Contains(upstream, "{") {
		w.failf("its base URL has a part that only opencode can fill in")
	}
	// opencode's SDK appends /v1 to Anthropic's own URL, but would not append it to the proxy's.
	if u, err := url.Parse(upstream); err == nil && strings.TrimSuffix(u.String(), "/") == anthropicBase {
		upstream = anthropicBase + "/v1"
	}
	return upstream
}

// opencodeJSON is a parser that fills in {env:NAME} anywhere, and {file:PATH} in base URLs.
// The other files that settings refer to hold keys and prompts, and are not read.
func (w *wirer) opencodeJSON(source, text string) settings {
	envReference := regexp.MustCompile(`\{env:([^}]+)\}`)
	fileReference := regexp.MustCompile(`\{file:([^}]+)\}`)
	valueOf := func(ref string) string { return w.env[envReference.FindStringSubmatch(ref)[1]] }
	s := w.commentedJSON(source, envReference.ReplaceAllStringFunc(text, valueOf))
	for id := range s.object("provider") {
		options := s.object("provider", id, "options")
		if ref := fileReference.FindStringSubmatch(options.text("baseURL")); ref != nil {
			// If the file cannot be read, the reference stays in the URL, and the provider gets no route.
			path := resolve(resolve(w.dir, filepath.Dir(source)), w.expandHome(ref[1]))
			if content, _ := readText(path); content != "" {
				options["baseURL"] = strings.Replace(options.text("baseURL"), ref[0], strings.TrimSpace(content), 1)
			}
		}
	}
	return s
}

// opencodeFiles returns the user's and the project's settings files. Later files win.
func opencodeFiles(w *wirer) []string {
	global := filepath.Join(cmp.Or(w.env["XDG_CONFIG_HOME"], filepath.Join(w.env.home(), ".config")), "opencode")
	paths := append([]string{filepath.Join(global, "config.json")}, opencodeFilesIn(global)...)
	if path := w.env["OPENCODE_CONFIG"]; path != "" {
		paths = append(paths, resolve(w.dir, path))
	}
	var project, folders []string
	if off := strings.ToLower(w.env["OPENCODE_DISABLE_PROJECT_CONFIG"]); off != "1" && off != "true" {
		dir := opencodeProject(w)
		project = ancestors(dir)
		if top := checkoutOf(dir); top != "" {
			project = project[:slices.Index(project, top)+1]
		}
	}
	for _, dir := range slices.Backward(project) {
		paths = append(paths, opencodeFilesIn(dir)...)
	}
	// Among the .opencode folders the order is reversed: the one farthest from the project wins.
	for _, dir := range append(project, w.env.home()) {
		if folder := filepath.Join(dir, ".opencode"); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	if dir := w.env["OPENCODE_CONFIG_DIR"]; dir != "" {
		folders = append(folders, resolve(w.dir, dir))
	}
	for _, folder := range folders {
		paths = append(paths, opencodeFilesIn(folder)...)
	}
	return paths
}

func opencodeFilesIn(dir string) []string {
	return []string{filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc")}
}

// opencodeProject returns the folder that opencode will open: the value of --dir, the operand in
// "opencode FOLDER", or else the working folder.
func opencodeProject(w *wirer) string {
	if dir, given := w.args.last("--dir"); given || slices.Contains(w.args, "run") {
		return realPath(resolve(w.dir, dir))
	}
	values := w.args.options("-m", "--model", "-s", "--session", "--prompt", "--agent")
	for i, word := range w.args {
		isValue := slices.ContainsFunc(values, func(o option) bool { return o.end == i+1 })
		if dir := resolve(w.dir, word); !isValue && isDir(dir) {
			return realPath(dir)
		}
	}
	return w.dir
}
