package wiring

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// otherCommand stands for any command that is not a known agent. It may have a default URL of its own,
// which a variable would hide. So it gets only the variables that the user has exported or asked for.
var otherCommand = agent{name: "the command", wire: wireSDKs}

var errNoUpstream = errors.New("run cannot tell where the command sends its requests")

// An sdk has base URL variables, the current name first. One with a provider's name has that vendor's URL too.
type sdk struct {
	provider, vendor string
	variables, keys  []string
}

var sdks = []sdk{
	{"anthropic", anthropicBase, []string{anthropicVariable}, []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}},
	{"openai", openAIBase.String(), []string{openAIVariable, "OPENAI_API_BASE"}, []string{"OPENAI_API_KEY"}},
	{"google", "https://generativelanguage.googleapis.com", []string{"GOOGLE_GEMINI_BASE_URL"},
		[]string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	{variables: []string{"AZURE_OPENAI_ENDPOINT", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"}},
}

func wireSDKs(w *wirer) {
	const providers = "anthropic, openai or google"
	for _, name := range w.providers {
		if name == "" || !slices.ContainsFunc(sdks, func(s sdk) bool { return s.provider == name }) {
			w.failf("%w: --provider must be %s; for any other, export its base URL", errNoUpstream, providers)
		}
	}
	for _, s := range sdks {
		for _, name := range s.variables {
			for _, upstream := range w.env.values(name) {
				replaceVariable(w, name, upstream, func(*http.Request) error { return nil })
			}
		}
		if slices.Contains(w.providers, s.provider) && w.env.values(s.variables...) == nil {
			replaceVariable(w, s.variables[0], s.vendor, onlyKeys(w.env.values(s.keys...), s.variables[0]))
		}
	}
	if len(w.Routes) == 0 {
		w.failf("%w: export its base URL, as in %s or %s, or give --provider (%s) if it uses the vendor's own",
			errNoUpstream, anthropicVariable, openAIVariable, providers)
	}
	w.setenv(noBackground, "1") // the command may start Claude Code
}

// replaceVariable points a variable at a route for the requests that pass the check.
func replaceVariable(w *wirer, name, upstream string, check func(*http.Request) error) {
	prefix, u := "/"+strings.ToLower(name), w.parseUpstream(name, upstream)
	w.setenv(name, w.route(prefix, func(r *http.Request, route *proxy.Route) error {
		route.Upstream = u
		// Vercel's AI SDK appends /v1 to Anthropic's own URL, but not to the proxy's.
		if strings.TrimSuffix(upstream, "/") == anthropicBase && strings.HasPrefix(r.URL.Path, prefix+"/messages") {
			route.Upstream = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/v1"}
		}
		return check(r)
	}, u))
}

// onlyKeys returns a check for a variable that the user has not exported. The command's children inherit
// it, and it hides their own URLs. So only the exported keys pass or, if there are none, the first request's.
func onlyKeys(own []string, variable string) func(*http.Request) error {
	return func(r *http.Request) error {
		keys := keysOf(r)
		if len(own) == 0 {
			own = keys
		}
		if len(keys) == 0 && r.Method == http.MethodPost ||
			slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(own, key) }) {
			return fmt.Errorf("it lacks the command's key, so it may be for another host; export %s to allow any key", variable)
		}
		return nil
	}
}
