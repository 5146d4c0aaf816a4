package wiring

import (
	"cmp"
	"path/filepath"
	"strings"
)

// opencode loads the hook as a plugin, which OPENCODE_CONFIG_CONTENT adds to the user's own.
var opencode = agent{
	name: "opencode", programs: []string{"opencode", "opencode2"}, packages: []string{"opencode-ai", "@opencode/cli"},
	unwired: []mode{
		{"attach --attach --server", runsElsewhere},
		{"service pair reload api --service", outlivesProxy},
		{"auth debug mcp models plugin session stats", needsNoModel},
		{"--pure", "keeps it from loading turnwash's plugin"},
	},
	wire: wireOpencode,
}

const opencodeOverlay = "OPENCODE_CONFIG_CONTENT"

// opencodeEntry suits both opencode 1, which calls server, and opencode 2, which calls setup.
const opencodeEntry = `divertFetch();
divertWebSocket();
giveBack();
export default { id: "turnwash", server: async () => ({}), setup() {} };`

func wireOpencode(w *wirer) {
	if w.env.isOn("OPENCODE_PURE") {
		w.failf("OPENCODE_PURE keeps it from loading turnwash's plugin")
	}
	own := cmp.Or(strings.TrimSpace(w.env[opencodeOverlay]), "{}")
	plugins, _ := w.commentedJSON(opencodeOverlay, own)["plugin"].([]any)
	plugins = append(plugins, fileURL(filepath.Dir(w.writeHook("index.js", opencodeEntry))))
	w.borrow(opencodeOverlay, w.withMember(opencodeOverlay, own, "/plugin", plugins))
	// Before it loads any plugin, opencode 1 waits for npm to install its plugin library, for minutes if offline.
	w.borrow("npm_config_fetch_retries", cmp.Or(w.env["npm_config_fetch_retries"], "0"))
	w.borrow("npm_config_fetch_timeout", cmp.Or(w.env["npm_config_fetch_timeout"], "10000"))

	// opencode 2 leaves its requests to a background service, unless it is given this flag.
	// opencode 1 refuses the flag, as do the commands that are servers themselves.
	const standalone = "--standalone"
	if w.err == nil && !w.args.has(standalone) {
		question := []string{"--help"}
		if len(w.args) > 0 && !strings.HasPrefix(w.args[0], "-") {
			question = []string{w.args[0], "--help"}
		}
		help, err := w.ask("", nil, question...)
		if err != nil {
			w.failf("it does not answer --help: %w", err)
		}
		if strings.Contains(help, "  "+standalone) { // in the list of flags, not in the text of another
			w.addArguments(0, standalone)
		}
	}
}
