package wiring

import (
	"crypto/rand"
	_ "embed" // for the hook
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

//go:embed hook.js
var hook string

// writeHook adds a route whose requests name their own upstream, and returns the path of a JavaScript
// module that sends an agent's requests there. The module is hook.js, followed by the agent's entry point.
// The route's prefix is a secret, so that no other program can have the proxy connect for it.
func (w *wirer) writeHook(name, entry string) (path string) {
	baseURL := w.route("/"+rand.Text(), func(r *http.Request, route *proxy.Route) (err error) {
		segment, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, route.Prefix+"/"), "/")
		origin, _ := hex.DecodeString(segment) // what is not hexadecimal is no URL either
		route.Prefix += "/" + segment
		route.Upstream, err = proxy.ParseURL("its upstream", string(origin))
		return err
	})
	constants, _ := json.Marshal([]string{baseURL, w.writeOverlay(name, "")}) // strings always encode
	return w.writeOverlay(name, fmt.Sprintf("const [proxy, hookPath] = %s;\n%s\n%s\n", constants, hook, entry))
}

// borrow sets a variable until the hook is loaded. The hook's giveBack restores it for the agent's children.
func (w *wirer) borrow(name, value string) {
	w.setenv("TURNWASH_OWN_"+name, w.env[name])
	w.setenv(name, value)
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
