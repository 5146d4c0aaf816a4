package wiring

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// otherCommand stands for any command that is not a known agent. It gets the base URL variables that
// the SDKs read. It may be a script that starts a known agent, so it gets some of their variables too.
var otherCommand = agent{name: "the command", wire: wireSDKs}

// sdks lists the base URL variables of each API, the current name before any older one. An API with no
// usual upstream gets a route only if its variable is exported.
var sdks = []struct {
	prefix, usual string
	variables     []string
}{
	{"/anthropic", anthropicBase, []string{anthropicVariable}},
	{"/openai", openAIBase, []string{openAIVariable, "OPENAI_API_BASE"}},
	{"/azure", "", []string{"AZURE_OPENAI_ENDPOINT"}},
	{"/gemini", geminiBase, []string{geminiVariable}},
	{"/vertex", "", []string{"GOOGLE_VERTEX_BASE_URL"}},
	{"/code-assist", codeAssistBase, []string{codeAssistVariable}},
}

func wireSDKs(w *wirer) {
	stored, files := readDotenvs(w)
	w.checkNetwork(w.env.over(stored), "a .env file")
	azure := mayUseAzure(w.env.over(stored))
	for _, sdk := range sdks {
		exported, inFile := w.env.first(sdk.variables...), stored.first(sdk.variables...)
		switch {
		case exported != "":
		case inFile != "":
			// The command may or may not load the .env file, so its upstream is unknown, and the variable stays unset.
			w.notef("%s is left to %s, so those requests get no repairs; export it to have them repaired.",
				inFile, files[inFile])
			continue
		case sdk.usual == "":
			continue
		case sdk.usual == openAIBase && azure:
			w.notef("OPENAI_BASE_URL stays unset, since Azure's client fails with it; " +
				"export it to have requests to OpenAI repaired.")
			continue
		}
		upstream := cmp.Or(w.env[exported], sdk.usual)
		baseURL := w.route(sdk.prefix, exported, upstream)
		for i, name := range sdk.variables {
			// If only the older name is exported, the current name is set too, unless that would make
			// Azure's client fail or override a value in a .env file.
			if w.env[name] != "" || i == 0 && (exported == "" || stored[name] == "" && !azure) {
				w.setenv(name, baseURL)
			}
		}
		// Vercel's AI SDK appends only /messages to this variable, where Anthropic's own SDKs append /v1/messages.
		if sdk.usual == anthropicBase && strings.TrimSuffix(upstream, "/") == anthropicBase {
			w.route(sdk.prefix+"/messages", exported, anthropicBase+"/v1/messages")
		}
	}
	w.setenv(noBackground, "1")
	// Settings that cannot be read would stop Gemini CLI anyway, and mean nothing to other programs.
	var gemini geminiView
	if w.try(func() { gemini = loadGemini(w, true, true) }) == nil && gemini.endpoint().needsKeyAuth {
		w.setenv(geminiAuthOverride, geminiKeyAuth)
	}
}

// mayUseAzure reports whether the command may use Azure's OpenAI client: one of that client's
// variables is set, or there is no OPENAI_API_KEY.
func mayUseAzure(env environment) bool {
	for name, value := range env {
		if value != "" && (strings.HasPrefix(name, "AZURE_OPENAI_") || name == "OPENAI_API_VERSION") {
			return true
		}
	}
	return env["OPENAI_API_KEY"] == ""
}

// readDotenvs returns the variables of every .env file that the command might load, and the file
// that each is from. Loaders search upwards from the working folder or from their script.
func readDotenvs(w *wirer) (stored environment, files map[string]string) {
	var paths []string
	dirs := ancestors(w.dir)
	for _, word := range w.args {
		_, value, _ := strings.Cut(word, "=") // as in --env-file=PATH
		if path := resolve(w.dir, cmp.Or(value, word)); exists(path) {
			dirs = append(dirs, ancestors(path)...)
			if strings.Contains(filepath.Base(path), ".env") {
				paths = append(paths, path)
			}
		}
	}
	for _, dir := range append(dirs, geminiHome(w)) {
		for _, name := range []string{".env.local", ".env", ".gemini/.env"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	stored, files = environment{}, map[string]string{}
	for _, path := range slices.Backward(paths) {
		loaded, err := readDotenv(path)
		for name, value := range loaded {
			if value != "" {
				stored[name], files[name] = value, path
			}
		}
		if err != nil { // an unreadable file might set any of the base URLs
			for _, sdk := range sdks {
				stored[sdk.variables[0]], files[sdk.variables[0]] = "unknown", path+", which cannot be read"
			}
		}
	}
	return stored, files
}
