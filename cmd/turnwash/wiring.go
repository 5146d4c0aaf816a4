package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// A wiring is how a command is pointed at a proxy, and where that proxy forwards.
type wiring struct {
	command, env []string
	routes       []proxy.Route
}

const openAIBase = "https://api.openai.com/v1"

// baseURLs are the variables that SDKs and agents read, the one in use today first.
var baseURLs = []struct {
	prefix, usual string
	variables     []string
}{
	{"/anthropic", "https://api.anthropic.com", []string{"ANTHROPIC_BASE_URL"}},
	{"/openai", openAIBase, []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}},
	{"/gemini", "https://generativelanguage.googleapis.com", []string{"GOOGLE_GEMINI_BASE_URL"}},
	{"/code-assist", "https://cloudcode-pa.googleapis.com", []string{"CODE_ASSIST_ENDPOINT"}},
}

func wire(command []string, proxyURL string) (*wiring, error) {
	w := &wiring{command: command}
	for _, base := range baseURLs {
		upstream, source := base.usual, ""
		for _, name := range slices.Backward(base.variables) {
			own := os.Getenv(name)
			if own != "" {
				upstream, source = own, name
			}
			if own != "" || name == base.variables[0] {
				w.env = append(w.env, name+"="+proxyURL+base.prefix)
			}
		}
		if err := w.route(proxy.Route{Prefix: base.prefix}, source, upstream); err != nil {
			return nil, err
		}
	}
	// A company's proxy could not reach our loopback port.
	if cmp.Or(os.Getenv("HTTP_PROXY"), os.Getenv("http_proxy"), os.Getenv("HTTPS_PROXY"), os.Getenv("https_proxy"), os.Getenv("ALL_PROXY"), os.Getenv("all_proxy")) != "" {
		spared := strings.TrimPrefix(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
		w.env = append(w.env, "NO_PROXY="+spared, "no_proxy="+spared)
	}
	if name := filepath.Base(command[0]); strings.TrimSuffix(name, filepath.Ext(name)) == "codex" {
		return w, w.wireCodex(proxyURL)
	}
	return w, nil
}

func (w *wiring) route(r proxy.Route, source, upstream string) (err error) {
	r.Upstream, err = parseURL(source, upstream)
	w.routes = append(w.routes, r)
	return err
}

const codexSetting = "openai_base_url"

// wireCodex gives Codex our URL as a setting, in the place of any that the user gave it.
func (w *wiring) wireCodex(proxyURL string) error {
	const prefix = "/codex"
	own, rest := takeCodexSetting(w.command[1:])
	w.command = append([]string{w.command[0], "-c", codexSetting + "=" + strconv.Quote(proxyURL+prefix)}, rest...)
	own = cmp.Or(own, configuredCodexURL(), os.Getenv("OPENAI_BASE_URL"))
	if own != "" {
		return w.route(proxy.Route{Prefix: prefix}, "Codex's "+codexSetting, own)
	}
	// With a ChatGPT login it would have gone to another host.
	return errors.Join(
		w.route(proxy.Route{Prefix: prefix, Header: "Chatgpt-Account-Id"}, "", "https://chatgpt.com/backend-api/codex"),
		w.route(proxy.Route{Prefix: prefix}, "", openAIBase),
	)
}

var codexArgument = regexp.MustCompile(`^(-c=?|--config=)?` + codexSetting + `\s*=\s*["']?([^"']*)`)

func takeCodexSetting(args []string) (value string, rest []string) {
	for i, arg := range args {
		if arg == "--" {
			return value, append(rest, args[i:]...)
		}
		switch match := codexArgument.FindStringSubmatch(arg); {
		case match != nil && match[1] != "":
			value = match[2]
		case match != nil && i > 0 && (args[i-1] == "-c" || args[i-1] == "--config"):
			value, rest = match[2], rest[:len(rest)-1]
		default:
			rest = append(rest, arg)
		}
	}
	return value, rest
}

var codexLine = regexp.MustCompile(`(?m)^[\s\x{feff}]*["']?` + codexSetting + `["']?\s*=\s*["']+([^"']+)`)

// configuredCodexURL returns the setting in Codex's config.toml, or "".
func configuredCodexURL() string {
	home, _ := os.UserHomeDir()
	config, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")) // there may be none
	if match := codexLine.FindSubmatch(config); match != nil {
		return string(match[1])
	}
	return ""
}
