// Package route finds out whom a request is for, from its URL or from its body.
package route

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// Detect returns the target of a URL. Its API is empty if the path is not known.
func Detect(u *url.URL) catalog.Target {
	path, host := strings.TrimRight(u.EscapedPath(), "/"), strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	format, model := formatAt(path)
	t := catalog.Target{Provider: catalog.ProviderAt(host, path, format), Model: model}
	if t.Provider == "" && isLocal(host) {
		t.Provider = catalog.ProviderOnPort(u.Port())
	}
	t.API = spelling(format, t)
	return t
}

// spelling returns the name of a format as the target's provider has it.
func spelling(format *catalog.Format, t catalog.Target) string {
	if usual := catalog.UsualAPI(t); format != nil && catalog.FormatOf(usual) == format {
		return usual
	}
	return format.Name()
}

func formatAt(path string) (_ *catalog.Format, model string) {
	for _, format := range catalog.Formats {
		for i := range format.Endpoints {
			if model, ok := match(&format.Endpoints[i], path); ok {
				return format, model
			}
		}
	}
	return nil, ""
}

func match(e *catalog.Endpoint, path string) (model string, ok bool) {
	cut := len(path) - len(e.Suffix)
	if cut < 0 || !strings.EqualFold(path[cut:], e.Suffix) || !strings.Contains(path, e.Within) || e.Outside != "" && strings.Contains(path, e.Outside) {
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
	return host != "" && !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}
