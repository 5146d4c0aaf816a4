package catalog

import (
	"net/netip"
	"net/url"
	"strings"
)

// Detect returns the provider, API and model that a URL names. The API is empty if the path is unknown.
func Detect(u *url.URL) (provider, api, model string) {
	path, host := strings.TrimRight(u.EscapedPath(), "/"), strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	format, model := formatAt(path)
	if provider = providerAt(host, path, format); provider == "" && isLocal(host) {
		provider = providerOnPort(u.Port())
	}
	return provider, format.NameAt(provider), model
}

// NameAt returns the name that a provider uses for the format, such as "openai-codex-responses" for
// the Responses format at "openai-codex".
func (f *Format) NameAt(provider string) string {
	if usual := UsualAPI(provider, ""); f != nil && FormatOf(usual) == f {
		return usual
	}
	return f.Name()
}

func formatAt(path string) (_ *Format, model string) {
	for _, format := range Formats {
		for i := range format.Endpoints {
			if model, ok := match(&format.Endpoints[i], path); ok {
				return format, model
			}
		}
	}
	return nil, ""
}

func match(e *Endpoint, path string) (model string, ok bool) {
	cut := len(path) - len(e.Suffix)
	isExcluded := !strings.Contains(path, e.Within) || e.Outside != "" && strings.Contains(path, e.Outside)
	if cut < 0 || !strings.EqualFold(path[cut:], e.Suffix) || isExcluded {
		return "", false
	}
	if e.ModelAfter != "" {
		_, model, _ = strings.Cut(path[:cut], e.ModelAfter)
	}
	if unescaped, err := url.PathUnescape(model); err == nil {
		model = unescaped
	}
	return model, e.Models == "" || e.Models.MatchString(model)
}

func isLocal(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsPrivate() || addr.IsUnspecified()
	}
	return host != "" && !strings.Contains(host, ".") ||
		strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}
