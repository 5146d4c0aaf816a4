package wiring

import "strings"

// caVariables are the variables that name files of root certificates for a program to trust.
var caVariables = []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"}

// checkNetwork fails if turnwash would not connect to the upstream as the agent does, for example
// through a company's proxy. The agent has the variables in env, some of them loaded from source,
// while turnwash has only those that were exported.
func (w *wirer) checkNetwork(env environment, source string) {
	names := append([]string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"}, caVariables...)
	if _, hasProxy := withLoopback(w.env); hasProxy {
		names = append(names, "NO_PROXY")
	}
	for _, name := range names {
		if env.eitherCase(name) != w.env.eitherCase(name) {
			w.failf("%s is set in %s, and turnwash would connect without it unless you export it too", name, source)
		}
	}
	switch {
	case env.eitherCase("ALL_PROXY") != "" && env.eitherCase("HTTPS_PROXY") == "":
		w.failf("ALL_PROXY is set in %s, "+
			"and turnwash would go around that proxy unless you export HTTPS_PROXY too", source)
	case env["NODE_TLS_REJECT_UNAUTHORIZED"] == "0":
		w.failf("NODE_TLS_REJECT_UNAUTHORIZED is 0 in %s, and turnwash always checks certificates", source)
	}
}

// shareCAFiles lets the proxy trust the certificates that the agent trusts.
func (w *wirer) shareCAFiles() {
	for _, name := range caVariables {
		if path := w.env[name]; path != "" {
			w.CAFiles = append(w.CAFiles, resolve(w.dir, path))
		}
	}
}

// exemptLoopback adds 127.0.0.1 to NO_PROXY, because a company's proxy could not reach turnwash there.
func (w *wirer) exemptLoopback() {
	if hosts, needed := withLoopback(w.env); needed {
		w.setenv("NO_PROXY", hosts)
		w.setenv("no_proxy", hosts)
	}
}

// withLoopback returns NO_PROXY with 127.0.0.1 added, and whether env sets a proxy that makes this necessary.
func withLoopback(env environment) (hosts string, needed bool) {
	hosts = env.eitherCase("NO_PROXY")
	needed = hosts != "*" && env.eitherCase("HTTPS_PROXY")+env.eitherCase("HTTP_PROXY") != ""
	return strings.TrimPrefix(hosts+",127.0.0.1", ","), needed
}
