package wiring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Gemini CLI is pointed at the proxy by an environment variable. Which one depends on how it signs in.
var geminiCLI = agent{
	name: "Gemini CLI", program: "gemini", packages: []string{"@google/gemini-cli"},
	unwired: []mode{{flags: []string{"-s", "--sandbox"}, why: "puts it where the proxy's port may be out of reach"}},
	wire:    wireGemini,
}

const (
	geminiVariable     = "GOOGLE_GEMINI_BASE_URL"
	geminiBase         = "https://generativelanguage.googleapis.com"
	codeAssistVariable = "CODE_ASSIST_ENDPOINT"
	codeAssistBase     = "https://cloudcode-pa.googleapis.com"
	// geminiAuthOverride chooses the way of signing in for one launch.
	geminiAuthOverride = "GEMINI_CLI_AUTH_OVERRIDE"
	geminiKeyAuth      = "gemini-api-key"
)

var geminiSystem = systemFolder{
	"/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`,
}

// A geminiView is what Gemini CLI knows once it has loaded its settings and its .env file.
type geminiView struct {
	settings settings
	env      environment
	dotenv   string // the file's path, or ""
}

// A geminiEndpoint is where Gemini CLI sends its requests, and the variable that can change that.
type geminiEndpoint struct {
	variable, upstream string
	// needsKeyAuth says that sign-in by API key must be forced. Otherwise Gemini CLI would take the
	// variable to mean that it signs in to a gateway, and would exit.
	needsKeyAuth bool
}

func wireGemini(w *wirer) {
	trusted := geminiTrusts(w)
	// --skip-trust takes effect after the settings are read, but before the .env file is read again.
	trustsDotenv := trusted || w.args.has("--skip-trust")
	view := loadGemini(w, trusted, trustsDotenv)
	endpoint := view.endpoint()
	if endpoint.variable == "" {
		w.failf("it has no known way of signing in yet")
	}
	// The user may still trust the folder when Gemini CLI asks. It would then load the folder's .env
	// file, and the variable set here would override a base URL in that file.
	if !trustsDotenv {
		if later := loadGemini(w, true, true); later.env[endpoint.variable] != view.env[endpoint.variable] {
			w.failf("%s names a base URL, and you have not trusted this folder", later.dotenv)
		}
	}
	if view.sandboxed() {
		w.failf("its sandbox may put the proxy's port out of reach")
	}
	w.checkNetwork(view.env, view.dotenv)
	source := endpoint.variable
	if _, exported := w.env[source]; !exported && view.dotenv != "" {
		source += " in " + view.dotenv
	}
	w.setenv(endpoint.variable, w.route("/gemini", source, endpoint.upstream))
	if endpoint.needsKeyAuth {
		w.setenv(geminiAuthOverride, geminiKeyAuth)
	}
}

func geminiHome(w *wirer) string { return cmp.Or(w.env["GEMINI_CLI_HOME"], w.env.home()) }

func geminiSettings(w *wirer, trusted bool) settings {
	system := cmp.Or(w.env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"], w.systemPath(geminiSystem, "settings.json"))
	paths := []string{
		cmp.Or(w.env["GEMINI_CLI_SYSTEM_DEFAULTS_PATH"], filepath.Join(filepath.Dir(system), "system-defaults.json")),
		filepath.Join(geminiHome(w), ".gemini", "settings.json"),
	}
	if trusted {
		paths = append(paths, filepath.Join(w.dir, ".gemini", "settings.json"))
	}
	return w.read(w.commentedJSON, append(paths, system)...)
}

// geminiTrusts reports whether the folder is known to be trusted. Among the entries of
// trustedFolders.json that contain the folder, the one with the longest path decides.
func geminiTrusts(w *wirer) bool {
	s := geminiSettings(w, false)
	switch stated := w.env["GEMINI_CLI_TRUST_WORKSPACE"]; {
	case stated == "false", w.env["GEMINI_RESTRICTED_MODE"] == "true":
		return false
	case stated == "true", s.get("security", "folderTrust", "enabled") == false:
		return true
	}
	usual := filepath.Join(geminiHome(w), ".gemini", "trustedFolders.json")
	rules := w.read(w.commentedJSON, cmp.Or(w.env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"], usual))
	longest, dirs := "", ancestors(realPath(w.dir))
	for _, rule := range rules.names() {
		dir := rule
		if rules.text(rule) == "TRUST_PARENT" {
			dir = filepath.Dir(rule)
		}
		if len(rule) > len(longest) && slices.Contains(dirs, realPath(dir)) {
			longest = rule
		}
	}
	return strings.HasPrefix(rules.text(longest), "TRUST_")
}

// loadGemini loads settings and variables as Gemini CLI does. In an untrusted folder it takes only the
// variables for signing in from the .env file.
func loadGemini(w *wirer, trustsSettings, trustsDotenv bool) geminiView {
	view := geminiView{settings: geminiSettings(w, trustsSettings)}
	onlyHome := view.settings.get("advanced", "ignoreLocalEnv") == true || w.args.has("--ignore-env")
	view.dotenv = findGeminiDotenv(w, trustsDotenv, onlyHome)
	loaded, err := readDotenv(view.dotenv)
	w.fail(err)
	excluded, _ := view.settings.get("advanced", "excludedEnvVars").([]any)
	forSignIn := []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}
	for name := range loaded {
		isExcluded := !strings.Contains(view.dotenv, ".gemini") && slices.Contains(excluded, any(name))
		if isExcluded || !trustsDotenv && !slices.Contains(forSignIn, name) {
			delete(loaded, name)
		}
	}
	view.env = w.env.over(loaded)
	return view
}

// findGeminiDotenv returns the nearest .env file, which is the only one that is loaded.
func findGeminiDotenv(w *wirer, trusted, onlyHome bool) string {
	home := geminiHome(w)
	for _, dir := range append(ancestors(w.dir), home) {
		if path := filepath.Join(dir, ".gemini", ".env"); trusted && exists(path) {
			return path
		}
		if path := filepath.Join(dir, ".env"); (!onlyHome || dir == home) && exists(path) {
			return path
		}
	}
	return ""
}

func (v geminiView) sandboxed() bool {
	setting := v.settings.get("tools", "sandbox")
	if options := v.settings.object("tools", "sandbox"); options != nil {
		setting = options["enabled"]
	}
	variable := strings.ToLower(strings.TrimSpace(v.env["GEMINI_SANDBOX"]))
	choice := cmp.Or(variable, fmt.Sprint(cmp.Or[any](setting, false)))
	return v.env["SANDBOX"] == "" && !slices.Contains([]string{"", "0", "false"}, choice)
}

// endpoint returns the zero value if there is no known way of signing in.
func (v geminiView) endpoint() geminiEndpoint {
	chosen := cmp.Or(v.env[geminiAuthOverride], v.settings.text("security", "auth", "selectedType"))
	auth := cmp.Or(chosen, v.impliedAuth())
	var variable, usual string
	switch auth {
	case geminiKeyAuth, "gateway":
		variable, usual = geminiVariable, geminiBase
	case "oauth-personal", "compute-default-credentials", "cloud-shell":
		variable, usual = codeAssistVariable, codeAssistBase
	case "vertex-ai":
		variable, usual = "GOOGLE_VERTEX_BASE_URL", v.vertexBase()
	}
	return geminiEndpoint{variable, cmp.Or(v.env[variable], usual), chosen == "" && auth == geminiKeyAuth}
}

// impliedAuth returns the way of signing in that the variables call for, or "".
func (v geminiView) impliedAuth() string {
	switch {
	case v.env["GOOGLE_GENAI_USE_GCA"] == "true":
		return "oauth-personal"
	case v.env["GOOGLE_GENAI_USE_VERTEXAI"] == "true":
		return "vertex-ai"
	case v.env[geminiVariable] != "" && v.settings.get("security", "auth", "useExternal") == true:
		return "gateway"
	case v.env["GEMINI_API_KEY"] != "":
		return geminiKeyAuth
	case v.env["CLOUD_SHELL"] == "true", v.env["GEMINI_CLI_USE_COMPUTE_ADC"] == "true":
		return "compute-default-credentials"
	}
	return ""
}

func (v geminiView) vertexBase() string {
	usesProject := v.env["GOOGLE_API_KEY"] == "" && v.env["GOOGLE_CLOUD_PROJECT"] != ""
	switch location := v.env["GOOGLE_CLOUD_LOCATION"]; {
	case location == "us", location == "eu":
		return "https://aiplatform." + location + ".rep.googleapis.com"
	case usesProject && location != "global" && isPlainName(location):
		return "https://" + location + "-aiplatform.googleapis.com"
	}
	return "https://aiplatform.googleapis.com"
}
