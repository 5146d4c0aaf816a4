package wiring

import (
	"cmp"
	"path/filepath"
	"strings"
)

// pi loads the hook as an extension, given with -e.
var pi = agent{
	name: "pi", programs: []string{"pi"},
	packages: []string{"@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"},
	unwired:  []mode{{"install remove uninstall update list config auth mcp", needsNoModel}},
	wire:     wirePi,
}

func wirePi(w *wirer) {
	stated, _ := w.args.last("--agent-dir")
	folder := cmp.Or(stated, w.env["PI_CODING_AGENT_DIR"], "~/.pi/agent")
	if rest, ok := strings.CutPrefix(folder, "~/"); ok {
		folder = filepath.Join(w.env.home(), rest)
	}
	path := filepath.Join(resolve(w.dir, folder), "settings.json")
	if own := w.read(w.commentedJSON, path).text("httpProxy"); own != "" {
		w.checkNetwork(w.env.over(environment{"HTTPS_PROXY": own}), path)
	}
	const entry = `export default function () { divertFetch(); divertWebSocket(); }`
	w.addArguments(0, "-e", w.writeHook("turnwash.js", entry))
}
