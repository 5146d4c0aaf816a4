// Package wiring points a command at a private proxy, and finds where the command would have
// sent its requests without one. It sends nothing, and edits none of the user's files.
//
// A wrong upstream would send an API key to the wrong host. So if an upstream is not certain, its
// requests bypass the proxy, and a note tells the user why.
//
// An overlay is a set of settings that overrides the user's own for one launch.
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
	// Routes is empty if the command must run without the proxy.
	Routes []proxy.Route
	// CAFiles are the PEM files of root certificates that the command trusts in addition to the system's.
	CAFiles []string
	// Notes are sentences for the user to read before the launch.
	Notes []string

	scratch string // the folder of the overlays, if there are any
}

// Wire returns the plan for a proxy at proxyURL. It fails only if the command is not a
// known agent and has a base URL in its environment that is not an HTTP URL.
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
	advice := healOrProxy
	if a == &otherCommand {
		if errors.Is(err, errNotHTTP) {
			return nil, err
		}
		advice = "set its base URL to a turnwash proxy"
	}
	note := fmt.Sprintf("%s runs without repairs: %v. Instead, %s.", a.name, err, advice)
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
		_ = os.RemoveAll(p.scratch) // any leftovers are in the temporary folder, and only the user can read them
	}
}

// A wirer builds a Plan from a launch's arguments, environment and folder.
type wirer struct {
	*Plan
	args                arguments // those after the agent's program
	env                 environment
	proxyURL, dir, root string
}

var errNotHTTP = errors.New("must be an http or https URL")

// route forwards the paths under prefix to upstream, and returns the base URL that leads there.
// Its errors name the source of the upstream, but never quote the URL, which may hold an API key.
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

func (w *wirer) notef(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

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
