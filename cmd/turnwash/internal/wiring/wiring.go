// Package wiring points a command at a private proxy, and finds where the command would have
// sent its requests without one. It sends nothing, and edits none of the user's files.
//
// A wrong upstream would send an API key to the wrong host. So if an upstream is not certain, its
// requests bypass the proxy, and a note tells the user why.
//
// An overlay is a set of settings that overrides the user's own for one launch.
package wiring

import (
	"cmp"
	"errors"
	"fmt"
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

	scratch string // the folder of the overlay, if there is one
}

// Wire returns the plan for a proxy at proxyURL. It fails only if the command is not a
// known agent and has a base URL in its environment that is not an HTTP URL.
func Wire(l Launch, proxyURL string) (*Plan, error) {
	a, program := recognize(l.Command)
	w := &wirer{
		Plan: new(Plan), proxyURL: proxyURL, root: l.Root,
		dir: realPath(l.Dir), // as the agents see it
		env: newEnvironment(l.Environ), args: slices.Clone(l.Command[program:]),
	}
	a.connect(w)
	if w.err == nil {
		w.Command = slices.Concat(l.Command[:program], w.args)
		return w.Plan, nil
	}
	w.Close()
	advice := healOrProxy
	if a == &otherCommand {
		if errors.Is(w.err, proxy.ErrNotHTTP) {
			return nil, w.err
		}
		advice = "set its base URL to a turnwash proxy"
	}
	note := fmt.Sprintf("%s runs without repairs: %v. Instead, %s.", a.name, w.err, advice)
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

// Close removes the overlay that was written for the command.
func (p *Plan) Close() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch) // any leftovers are in the temporary folder, and only the user can read them
	}
}

// A wirer builds a Plan from a launch's arguments, environment and folder.
//
// Its methods return no errors. The wirer keeps the first failure, and from then on adds no
// route, note or overlay. Wire then discards the plan, and the command runs without the proxy.
type wirer struct {
	*Plan
	args                arguments // those after the agent's program
	env                 environment
	proxyURL, dir, root string
	err                 error
}

// fail records a failure, unless err is nil or there was an earlier one.
func (w *wirer) fail(err error) { w.err = cmp.Or(w.err, err) }

func (w *wirer) failf(format string, args ...any) { w.fail(fmt.Errorf(format, args...)) }

// try runs a part of the wiring that the plan can do without. It returns the part's failure, and does not keep it.
func (w *wirer) try(part func()) (err error) {
	earlier := w.err
	part()
	err, w.err = w.err, earlier
	return err
}

// route forwards the paths under prefix to upstream, and returns the base URL that leads there.
// Its failures name the source of the upstream, but never quote the URL, which may hold an API key.
func (w *wirer) route(prefix, source, upstream string) (baseURL string) {
	switch u, err := proxy.ParseURL(source, upstream); {
	case err != nil:
		w.fail(err)
	case u.User != nil:
		w.failf("%s holds a user name, which the proxy would not send", source)
	case w.err == nil:
		w.Routes = append(w.Routes, proxy.Route{Prefix: prefix, Upstream: u})
	}
	return w.proxyURL + prefix
}

func (w *wirer) setenv(name, value string) { w.Env = append(w.Env, name+"="+value) }

func (w *wirer) notef(format string, args ...any) {
	if w.err == nil {
		w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
	}
}

// writeOverlay returns the path of a new file that only the user can read. A launch has at most one.
func (w *wirer) writeOverlay(name string, content []byte) (path string) {
	if w.err == nil {
		w.scratch, w.err = os.MkdirTemp("", "turnwash-run-")
	}
	path = filepath.Join(w.scratch, name)
	if w.err == nil {
		w.err = os.WriteFile(path, content, 0o600)
	}
	return path
}
