package wiring

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Gemini CLI has Node load the hook, by NODE_OPTIONS.
var geminiCLI = agent{
	name: "Gemini CLI", programs: []string{"gemini"}, packages: []string{"@google/gemini-cli"},
	unwired: []mode{{"-s --sandbox", "puts it out of the proxy's reach"}},
	wire:    wireGemini,
}

// geminiEntry passes over the processes that only start the one that does the work: npx, and Gemini CLI's first.
// With a Google login, requests are sent by node-fetch.
const geminiEntry = `divertFetch();
divertRequest();
const isLauncher = /(npx|npm|pnp[mx]|yarn)[^/\\]*$/.test(process.argv[1]);
if (process.env.GEMINI_CLI_NO_RELAUNCH && !isLauncher) giveBack();`

var geminiSystem = systemFolder{
	"/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`,
}

// wireGemini looks for a sandbox or a network proxy in every file that Gemini CLI might load. Which ones
// it does load depends on whether the user trusts the folder, and it may be about to ask.
func wireGemini(w *wirer) {
	home := cmp.Or(w.env["GEMINI_CLI_HOME"], w.env.home())
	system := cmp.Or(w.env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"], w.systemPath(geminiSystem, "settings.json"))
	s := w.read(w.commentedJSON,
		cmp.Or(w.env["GEMINI_CLI_SYSTEM_DEFAULTS_PATH"], filepath.Join(filepath.Dir(system), "system-defaults.json")),
		filepath.Join(home, ".gemini", "settings.json"), filepath.Join(w.dir, ".gemini", "settings.json"), system)
	sandbox := s.get("tools", "sandbox")
	if options := s.object("tools", "sandbox"); options != nil {
		sandbox = options["enabled"]
	}
	env := environment{"GEMINI_SANDBOX": fmt.Sprint(cmp.Or[any](sandbox, false))}
	for _, dir := range slices.Backward(append(ancestors(w.dir), home)) {
		for _, path := range []string{filepath.Join(dir, ".env"), filepath.Join(dir, ".gemini", ".env")} {
			loaded, _ := readDotenv(path) // Gemini CLI, too, passes over a file that it cannot read
			w.checkNetwork(w.env.over(loaded), path)
			env = loaded.over(env)
		}
	}
	if w.env.over(env).isOn("GEMINI_SANDBOX") && w.env["SANDBOX"] == "" {
		w.failf("its sandbox puts it out of the proxy's reach")
	}
	option := "--import=" + fileURL(w.writeHook("turnwash.mjs", geminiEntry))
	w.borrow("NODE_OPTIONS", strings.TrimSpace(w.env["NODE_OPTIONS"]+" "+option))
}
