// Package wiring points a command at a private proxy, and finds where the command would have
// sent each request without one. It edits none of the user's files.
//
// A wrong upstream would send an API key to the wrong host. So an agent that can load our code tells
// the proxy each request's upstream. For the others, the settings are followed while they run, and a
// request's keys show which settings it was made with. A request whose upstream is not certain is withheld.
//
// An overlay is a set of settings that overrides the user's own for one launch.
package wiring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// A Launch is a command as it would run without a proxy.
type Launch struct {
	Command []string
	Environ []string // as from [os.Environ]
	Dir     string   // absolute
	// Providers names the vendors whose own URLs the command uses. It is for commands that are not known agents.
	Providers []string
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
	// Hosts are those that the settings name at the launch. It is empty if the agent names one with each request.
	Hosts []string
	// CAFiles are the PEM files of root certificates that the command trusts in addition to the system's.
	CAFiles []string
	// Notes are sentences for the user to read before the launch.
	Notes []string

	mu       sync.Mutex // held while a route chooses, or the settings are read again
	withheld map[string]int
	scratch  string // the folder of the overlay, if there is one
	closed   bool
}

// Wire returns the plan for a proxy at proxyURL. It may start the agent, to ask it about itself.
// It fails if the command is not a known agent and has no usable base URL, or is one and has Providers.
func Wire(l Launch, proxyURL string) (*Plan, error) {
	a, words := recognize(l.Command)
	if a != &otherCommand && len(l.Providers) > 0 {
		return nil, fmt.Errorf("--provider is not for %s, whose own settings choose the provider", a.name)
	}
	w := &wirer{
		Plan:     &Plan{Command: l.Command, withheld: map[string]int{}},
		proxyURL: proxyURL, root: l.Root, providers: l.Providers,
		env: newEnvironment(l.Environ), program: l.Command[:words], args: slices.Clone(l.Command[words:]),
		dir: realPath(l.Dir), // as the agents see it
	}
	w.mu.Lock()
	a.connect(w)
	err := w.err
	w.mu.Unlock()
	if err == nil {
		return w.Plan, nil
	}
	w.Close()
	advice := "cure a stuck session with turnwash heal, or set the base URL to a turnwash proxy"
	if a == &otherCommand {
		if errors.Is(err, proxy.ErrNotHTTP) || errors.Is(err, errNoUpstream) {
			return nil, err
		}
		advice = "set its base URL to a turnwash proxy"
	}
	note := fmt.Sprintf("%s runs without repairs: %v. Instead, %s.", a.name, err, advice)
	return &Plan{Command: l.Command, Notes: []string{note}}, nil
}

// Withheld counts the requests that the routes did not forward, by the reason.
func (p *Plan) Withheld() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.withheld)
}

// Close stops following the settings, and removes the overlay that was written for the command.
func (p *Plan) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch) // any leftovers are in the temporary folder, and only the user can read them
	}
}

// A wirer builds a Plan from a launch's arguments, environment and folder, and later serves its routes.
//
// Its methods return no errors. The wirer keeps the first failure, and from then on adds no
// route or overlay. Wire then discards the plan, and the command runs without the proxy.
type wirer struct {
	*Plan
	program             []string  // the words that start the agent, such as "npx codex"
	args                arguments // the user's own, after the program
	providers           []string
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

// parseUpstream fails with the name of the source. It never quotes the URL, which may hold a key.
func (w *wirer) parseUpstream(source, text string) *url.URL {
	u, err := proxy.ParseURL(source, text)
	if w.fail(err); err == nil && u.User != nil {
		w.failf("%s holds a user name, which the proxy might send differently", source)
	}
	return u
}

// route hands the requests under prefix to choose, one at a time, and returns the base URL that leads there.
// The upstreams are only for the user to read.
func (w *wirer) route(prefix string, choose func(*http.Request, *proxy.Route) error, upstreams ...*url.URL) string {
	if w.err != nil {
		return ""
	}
	for _, u := range upstreams {
		if !slices.Contains(w.Hosts, u.Host) {
			w.Hosts = append(w.Hosts, u.Host)
		}
	}
	w.Routes = append(w.Routes, proxy.Route{Prefix: prefix, Choose: func(r *http.Request, route *proxy.Route) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		err := choose(r, route)
		if err != nil {
			w.withheld[err.Error()]++
		}
		return err
	}})
	return w.proxyURL + prefix
}

// poll calls f a few times a second until the plan is closed, and never while a route chooses.
func (w *wirer) poll(f func()) {
	time.AfterFunc(250*time.Millisecond, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.closed {
			f()
			w.poll(f)
		}
	})
}

// ask runs the agent with other arguments, an input and some more variables, and returns all that it prints.
func (w *wirer) ask(input string, env environment, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, w.program[0], slices.Concat(w.program[1:], args)...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = w.dir, strings.NewReader(input), time.Second
	for name, value := range env.over(w.env) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// addArguments sets the plan's command, which has these words at an index of the user's arguments.
func (w *wirer) addArguments(at int, words ...string) {
	w.Command = slices.Concat(w.program, w.args[:at], words, w.args[at:])
}

func (w *wirer) setenv(name, value string) { w.Env = append(w.Env, name+"="+value) }

// writeOverlay replaces a file in a folder that only the user can read, at once, and returns its path.
func (w *wirer) writeOverlay(name, text string) (path string) {
	if w.err == nil && w.scratch == "" {
		w.scratch, w.err = os.MkdirTemp("", "turnwash-run-")
	}
	path = resolve(w.dir, filepath.Join(w.scratch, name))
	if w.err == nil {
		w.err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), atomic.WriteFile(path, strings.NewReader(text)))
	}
	return path
}
