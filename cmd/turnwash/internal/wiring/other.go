package wiring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Any other command gets the variables that the SDKs read. It may be a script that starts one of the agents.
var otherCommand = agent{name: "the command", wire: wireSDKs, instead: "set its base URL to a turnwash proxy"}

// sdks lists the variables for each API, the one in use today first. An API with no usual
// upstream is wired only if its variable is exported.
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

func wireSDKs(w *wirer) error {
	stored, files := readDotenvs(w)
	if err := w.checkNetwork(w.env.over(stored), "a .env file"); err != nil {
		return err
	}
	for _, sdk := range sdks {
		exported, inFile := w.env.first(sdk.variables...), stored.first(sdk.variables...)
		switch {
		case exported != "":
		case inFile != "":
			// Our variable would hide the file's. Nor may we forward there, since the command may not load the file.
			w.note(fmt.Sprintf("%s is left to %s, so those requests get no repairs; export it to have them repaired.", inFile, files[inFile]))
			continue
		case sdk.usual == "":
			continue
		case sdk.usual == openAIBase && mayUseAzure(w.env.over(stored)):
			w.note("OPENAI_BASE_URL stays unset, since Azure's client fails with it; export it to have requests to OpenAI repaired.")
			continue
		}
		baseURL, err := w.route(sdk.prefix, exported, cmp.Or(w.env[exported], sdk.usual))
		if err != nil {
			return err
		}
		for i, name := range sdk.variables {
			// To add the newer name beside the older would make Azure's client fail, or hide a file's value.
			if w.env[name] != "" || i == 0 && (exported == "" || stored[name] == "" && !mayUseAzure(w.env.over(stored))) {
				w.setenv(name, baseURL)
			}
		}
		// Vercel's AI SDK expects the version in this variable, and Anthropic's own SDKs do not.
		if sdk.usual == anthropicBase && strings.TrimSuffix(cmp.Or(w.env[exported], sdk.usual), "/") == anthropicBase {
			if _, err := w.route(sdk.prefix+"/messages", exported, anthropicBase+"/v1/messages"); err != nil {
				return err
			}
		}
	}
	w.setenv(noBackground, "1")
	// Settings that cannot be read would stop Gemini CLI anyway, and mean nothing to other programs.
	if view, err := loadGemini(w, true, true); err == nil {
		if endpoint, _ := view.endpoint(); endpoint.needsKeyAuth {
			w.setenv(geminiAuthOverride, geminiKeyAuth)
		}
	}
	return nil
}

// mayUseAzure reports whether there is a sign of Azure's client, or none of OpenAI's.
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
		if err != nil { // It could name any of them.
			for _, sdk := range sdks {
				stored[sdk.variables[0]], files[sdk.variables[0]] = "unknown", path+", which cannot be read"
			}
		}
	}
	return stored, files
}
