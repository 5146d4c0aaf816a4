package wiring

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// An environment holds variables by name.
type environment map[string]string

func newEnvironment(environ []string) environment {
	env := environment{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" { // there, names are case-insensitive
			name = strings.ToUpper(name)
		}
		env[name] = value
	}
	return env
}

// over merges two environments into a new one. Where both have a variable, e wins.
func (e environment) over(other environment) environment {
	both := environment{}
	maps.Copy(both, other)
	maps.Copy(both, e)
	return both
}

// values returns the values of these variables, without the empty ones.
func (e environment) values(names ...string) (values []string) {
	for _, name := range names {
		if value := strings.TrimSpace(e[name]); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// isOn reports whether a variable that is a switch is on.
func (e environment) isOn(name string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(e[name])))
}

// eitherCase returns the value of a variable such as HTTPS_PROXY, or else that of its lower-case form.
func (e environment) eitherCase(name string) string { return cmp.Or(e[name], e[strings.ToLower(name)]) }

func (e environment) home() string {
	if runtime.GOOS == "windows" {
		return e["USERPROFILE"]
	}
	return e["HOME"]
}

// assignment matches a name and its value in a .env file. A quoted value may span lines.
const assignment = `(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*` +
	`(?:(?:"((?:\\"|[^"])*)"|'((?:\\'|[^'])*)'|` + "`([^`]*)`" + `)[ \t]*(?:#.*)?$|([^#\n]*))`

// readDotenv reads a .env file as Node's dotenv does, which expands no variables and skips bad lines.
// A missing file counts as empty. So does a folder, since Python virtual environments are often called .env.
func readDotenv(path string) (environment, error) {
	env := environment{}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return env, nil
	}
	text, err := readText(path)
	text = strings.ReplaceAll(text, "\r", "\n")
	for _, m := range regexp.MustCompile(assignment).FindAllStringSubmatch(text, -1) {
		env[m[1]] = cmp.Or(m[2], m[3], m[4], strings.TrimSpace(m[5]))
	}
	return env, err
}
