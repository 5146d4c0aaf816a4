package wiring

import "strings"

// caVariables are the variables that name files of root certificates for a program to trust.
var caVariables = []string{"NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"}

// checkNetwork fails if turnwash would not connect to the upstream as the agent does, for example
// through a company's proxy. The agent has the variables in env, some of them loaded from source,
// while turnwash has only those that were exported.
func (w *wirer) checkNetwork(env environment, source string) {
	names := append([]string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"}, caVariables...)
	if exemptLoopback(w.env) != nil {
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

// exemptLoopback returns NO_PROXY with 127.0.0.1 added, because a company's proxy could not reach
// turnwash there. It returns nil if env sets no such proxy.
func exemptLoopback(env environment) environment {
	hosts := env.eitherCase("NO_PROXY")
	if hosts == "*" || env.eitherCase("HTTPS_PROXY")+env.eitherCase("HTTP_PROXY") == "" {
		return nil
	}
	hosts = strings.TrimPrefix(hosts+",127.0.0.1", ",")
	return environment{"NO_PROXY": hosts, "no_proxy": hosts}
}
