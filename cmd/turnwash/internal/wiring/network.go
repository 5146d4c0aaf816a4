package wiring

import (
	"fmt"
	"strings"
)

// authorityVariables name the files of certificates that programs trust beside the system's.
var authorityVariables = []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"}

// checkNetwork fails unless the proxy, which has only the variables of the launch, would connect
// as the agent does with those in env, which come from source.
func (w *wirer) checkNetwork(env environment, source string) error {
	names := append([]string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"}, authorityVariables...)
	if _, hasProxy := withLoopback(w.env); hasProxy {
		names = append(names, "NO_PROXY")
	}
	for _, name := range names {
		if env.eitherCase(name) != w.env.eitherCase(name) {
			return fmt.Errorf("%s is set in %s, and turnwash would connect without it unless you export it too", name, source)
		}
	}
	switch {
	case env.eitherCase("ALL_PROXY") != "" && env.eitherCase("HTTPS_PROXY") == "":
		return fmt.Errorf("ALL_PROXY is set in %s, and turnwash would go around that proxy unless you export HTTPS_PROXY too", source)
	case env["NODE_TLS_REJECT_UNAUTHORIZED"] == "0":
		return fmt.Errorf("NODE_TLS_REJECT_UNAUTHORIZED is 0 in %s, and turnwash always checks certificates", source)
	}
	return nil
}

// shareAuthorities lets the proxy trust the certificates that the agent trusts.
func (w *wirer) shareAuthorities() {
	for _, name := range authorityVariables {
		if path := w.env[name]; path != "" {
			w.Authorities = append(w.Authorities, resolve(w.dir, path))
		}
	}
}

// exemptLoopback keeps the agent's requests to us away from a company's proxy, which could not reach us.
func (w *wirer) exemptLoopback() {
	if hosts, needed := withLoopback(w.env); needed {
		w.setenv("NO_PROXY", hosts)
		w.setenv("no_proxy", hosts)
	}
}

// withLoopback returns NO_PROXY with our address, and whether env has a proxy that needs it.
func withLoopback(env environment) (hosts string, needed bool) {
	hosts = env.eitherCase("NO_PROXY")
	needed = hosts != "*" && env.eitherCase("HTTPS_PROXY")+env.eitherCase("HTTP_PROXY") != ""
	return strings.TrimPrefix(hosts+",127.0.0.1", ","), needed
}
