package wiring

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

const (
	// claudeEnvFile names a script that the Bash tool runs before each command.
	claudeEnvFile = "CLAUDE_ENV_FILE"
	// claudePrefix names a program that is given the command line of each hook, MCP server and Bash call.
	claudePrefix = "CLAUDE_CODE_SHELL_PREFIX"
)

// claudeChildren keeps a shell script that gives Claude Code's children the environment that they
// would have had without the overlay.
type claudeChildren struct {
	added, atLaunch environment
	switched        []string // the variables with keys that a child must share with Claude Code
}

// install adds the variables that have Claude Code run the script. It leaves a prefix of the user's own
// alone, and adds none for a sandbox, whose commands could not read it or could rewrite it for the hooks.
func (c *claudeChildren) install(w *wirer, added, variables environment, sandboxed bool) {
	source := ". " + shellescape.Quote(w.writeOverlay("restore.sh", "")) + "\n"
	script := source
	if own := variables[claudeEnvFile]; own != "" {
		script += fmt.Sprintf("if [ -f %s ]; then . %[1]s; fi\n", shellescape.Quote(resolve(w.dir, own)))
	}
	added[claudeEnvFile] = w.writeOverlay("bash.sh", script)

	// The Bash tool's commands are for its own shell, and begin by setting that up.
	prefix := w.writeOverlay("prefix", "#!/bin/sh\n"+source+
		`case $1 in */restore.sh*|*'shopt -u extglob'*) exec "$SHELL" -c "$1" ;; esac`+"\n"+`exec /bin/sh -c "$1"`+"\n")
	// Windows cannot run the script, nor can a system whose temporary folder is mounted noexec.
	if w.err == nil && variables[claudePrefix] == "" && !sandboxed && !strings.Contains(prefix, " -") &&
		os.Chmod(prefix, 0o700) == nil && exec.Command(prefix, ":").Run() == nil {
		added[claudePrefix] = prefix
	}
	c.added, c.atLaunch = added, variables
	if w.env[claudeKeys[0]] == "" { // /cd can bring a token before the proxy hears of it
		c.switched = []string{claudeKeys[0]}
	}
	c.restore(w, variables)
}

// restore writes the script for Claude Code's present variables. It leaves alone what a child was given
// by its own settings. A child with the keys of other settings keeps the proxy's URL, and is refused there.
func (c *claudeChildren) restore(w *wirer, variables environment) {
	if c.added == nil {
		return
	}
	const differs = `[ "${%s-}" != %s ] || `
	var script, otherKeys string
	for _, name := range slices.Concat(claudeKeys, []string{"ANTHROPIC_CUSTOM_HEADERS"}) {
		if variables[name] != c.atLaunch[name] && !slices.Contains(c.switched, name) {
			c.switched = append(c.switched, name)
		}
		if slices.Contains(c.switched, name) { // so a key that was only exported is never written to a file
			otherKeys += fmt.Sprintf(differs, name, shellescape.Quote(variables[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.added)) {
		if script += fmt.Sprintf(differs, name, shellescape.Quote(c.added[name])); name == anthropicVariable {
			script += otherKeys
		}
		if value, isSet := variables[name]; isSet {
			script += "export " + name + "=" + shellescape.Quote(value) + "\n"
		} else {
			script += "unset " + name + "\n"
		}
	}
	w.writeOverlay("restore.sh", script)
}
