// Package wiring points a command at a private proxy, and finds where the command would have
// sent its requests without one. It sends nothing, and edits none of the user's files.
//
// A wrong upstream would send a key to the wrong host. So whatever cannot be resolved for
// certain is left as it is, with a note that says why.
package wiring

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// A Launch is a command as it would run without a proxy.
type Launch struct {
	Command []string
	Environ []string // as from [os.Environ]
	Dir     string   // absolute
	// Root is put before the paths of machine-wide settings. It is empty except in tests.
	Root string
}

// A Plan says how to run a command behind the proxy. Close it when the command has ended.
type Plan struct {
	Command []string
	// Env is added to the command's environment.
	Env []string
	// Routes is empty if the command cannot be wired, and must run as it is.
	Routes []proxy.Route
	// Authorities are the PEM files of certificates that the command trusts beside the system's.
	Authorities []string
	// Notes are sentences for the user to read before the launch.
	Notes []string

	scratch string // the folder of the overlays, if there are any
}

// Wire returns the plan for a proxy at proxyURL. It fails only if a command that is no
// known agent has a base URL in its environment that is not an HTTP URL.
func Wire(l Launch, proxyURL string) (*Plan, error) {
	a, program := recognize(l.Command)
	w := &wirer{
		Plan: new(Plan), proxyURL: proxyURL, dir: l.Dir, root: l.Root,
		env: newEnvironment(l.Environ), args: slices.Clone(l.Command[program:]),
	}
	err := a.connect(w)
	if err == nil {
		w.Command = slices.Concat(l.Command[:program], w.args)
		return w.Plan, nil
	}
	w.Close()
	if a == &otherCommand && errors.Is(err, errNotHTTP) {
		return nil, err
	}
	note := fmt.Sprintf("%s runs without repairs: %v. Instead, %s.", a.name, err, a.instead)
	return &Plan{Command: l.Command, Notes: append(w.Notes, note)}, nil
}

// Hosts returns the hosts that the proxy may forward to.
func (p *Plan) Hosts() (hosts []string) {
	for _, route := range p.Routes {
		if !slices.Contains(hosts, route.Upstream.Host) {
			hosts = append(hosts, route.Upstream.Host)
		}
	}
	return hosts
}

// Close removes the overlays that were written for the command.
func (p *Plan) Close() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch) // what stays is private, and in the temporary folder
	}
}

// A wirer is a plan in the making, with all that it depends on.
type wirer struct {
	*Plan
	args                arguments // those after the agent's program
	env                 environment
	proxyURL, dir, root string
}

var errNotHTTP = errors.New("must be an http or https URL")

// route forwards the paths under prefix to upstream, and returns the base URL that leads there.
// Its errors name the source of the upstream, but never quote it, since it may hold a key.
func (w *wirer) route(prefix, source, upstream string) (baseURL string, err error) {
	u, err := url.Parse(upstream)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("%s %w", source, errNotHTTP)
	}
	if u.User != nil {
		return "", fmt.Errorf("%s holds a user name, which the proxy would not send", source)
	}
	w.Routes = append(w.Routes, proxy.Route{Prefix: prefix, Upstream: u})
	return w.proxyURL + prefix, nil
}

func (w *wirer) setenv(name, value string) { w.Env = append(w.Env, name+"="+value) }

func (w *wirer) note(sentence string) { w.Notes = append(w.Notes, sentence) }

// writeOverlay returns the path of a new file that only the user can read.
func (w *wirer) writeOverlay(name string, content []byte) (path string, err error) {
	if w.scratch == "" {
		if w.scratch, err = os.MkdirTemp("", "turnwash-run-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(w.scratch, name)
	return path, os.WriteFile(path, content, 0o600)
}
