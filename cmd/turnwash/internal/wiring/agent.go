package wiring

import (
	"path/filepath"
	"slices"
	"strings"
)

// An agent describes how one program is pointed at the proxy.
type agent struct {
	name string
	// programs are the names of its executable, and packages are those of its npm packages.
	programs, packages []string
	// unwired lists the ways of starting it that must not get the proxy's URL.
	unwired []mode
	// wire adds the routes and points the agent at them. If it fails, the agent runs without the proxy.
	wire func(*wirer)
}

// A mode is a way to start an agent, recognized by any of some subcommands and flags.
type mode struct {
	words string // separated by spaces
	why   string // completes a sentence whose subject is the word
}

const (
	outlivesProxy = "works through a process that would outlive the proxy"
	needsNoModel  = "talks to no model"
	runsElsewhere = "sends its requests from another process"
)

var agents = []*agent{&claudeCode, &codex, &geminiCLI, &opencode, &pi}

// launchers are programs that run the package or script named by their first operand, as in "npx codex".
var launchers = []string{"npx", "bunx", "pnpx", "pnpm", "yarn", "node", "bun"}

// recognize returns the agent that a command starts, and how many of the command's words
// come before the agent's arguments: 1 for "claude -p", and 2 for "npx @openai/codex exec".
func recognize(command []string) (a *agent, words int) {
	if slices.Contains(launchers, programName(command[0])) {
		words = 1 + slices.IndexFunc(command[1:], func(word string) bool {
			return !strings.HasPrefix(word, "-") && word != "dlx" && word != "exec"
		})
	}
	word := filepath.ToSlash(command[words])
	// After a launcher the extension is kept, so that a user's script in "node claude.cmd" is not taken for an agent.
	name := filepath.Base(word)
	if words == 0 {
		name = programName(word)
	}
	for _, a := range agents {
		if slices.Contains(a.programs, name) || slices.ContainsFunc(a.packages, func(p string) bool {
			return word == p || strings.HasPrefix(word, p+"@") || strings.Contains(word, "node_modules/"+p+"/")
		}) {
			return a, words + 1
		}
	}
	return &otherCommand, 1
}

// programName returns a file's name without the extensions that executables have on Windows.
func programName(path string) string {
	name := filepath.Base(path)
	extension := filepath.Ext(name)
	if slices.Contains([]string{".exe", ".cmd", ".bat", ".ps1"}, strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// connect fills in the plan, or records why the agent must run without the proxy.
func (a *agent) connect(w *wirer) {
	for _, m := range a.unwired {
		for word := range strings.FieldsSeq(m.words) {
			if slices.Index(w.args, word) == 0 || word[0] == '-' && w.args.has(word) {
				w.failf("%s %s", word, m.why)
			}
		}
	}
	w.checkNetwork(w.env, "the environment")
	if w.err == nil { // otherwise its settings need not be read
		a.wire(w)
	}
	for name, value := range exemptLoopback(w.env) {
		w.setenv(name, value)
	}
	for _, name := range caVariables { // the proxy must trust what the agent trusts
		if path := w.env[name]; path != "" {
			w.CAFiles = append(w.CAFiles, resolve(w.dir, path))
		}
	}
}
