// Package supervise runs a command in the foreground, alone or behind a proxy that ends with it.
package supervise

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/wiring"
)

// A Private is a proxy on a free loopback port, with the plan that leads one command there.
type Private struct {
	*wiring.Plan
	Proxy    *proxy.Proxy
	listener net.Listener
}

// Prepare wires a command that will run in this process's folder and environment. Close the result after use.
func Prepare(command, providers []string, handling proxy.Handling, logger *slog.Logger) (*Private, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	launch := wiring.Launch{Command: command, Environ: os.Environ(), Dir: dir, Providers: providers}
	plan, err := wiring.Wire(launch, "http://"+listener.Addr().String())
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	for i := range plan.Routes {
		plan.Routes[i].Handling = handling
	}
	return &Private{plan, proxy.New(plan.Routes, logger, plan.CAFiles...), listener}, nil
}

// Close closes the plan and the port.
func (p *Private) Close() {
	p.Plan.Close()
	_ = p.listener.Close() // Run may have closed it
}

// Run is like the function [Run], and serves the proxy for as long as the child runs.
func (p *Private) Run(child *exec.Cmd) (status int, err error) {
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- p.Proxy.Serve(ctx, p.listener, proxy.Server{Drain: time.Second}) }()
	child.Env = append(os.Environ(), p.Env...)
	status, err = Run(child)
	stop()
	if serveErr := <-served; !errors.Is(serveErr, proxy.ErrCut) { // with the child gone, cut requests harm nobody
		err = errors.Join(err, serveErr)
	}
	return status, err
}

// Run runs the child, forwards signals to it, and returns its status as a shell would.
func Run(child *exec.Cmd) (status int, err error) {
	const cannotRun, notFound, bySignal = 126, 127, 128
	signals := make(chan os.Signal, len(forwardedSignals))
	signal.Notify(signals, forwardedSignals...)
	defer signal.Stop(signals)
	switch err := child.Start(); {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return notFound, err
	case err != nil:
		return cannotRun, err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case s := <-signals:
			if !cameFromTerminal(s) { // the terminal sends its signals to the child as well
				_ = child.Process.Signal(s)
			}
		case err := <-ended:
			if child.ProcessState == nil {
				return cannotRun, err
			}
			if how, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && how.Signaled() {
				return bySignal + int(how.Signal()), nil
			}
			return child.ProcessState.ExitCode(), nil
		}
	}
}
