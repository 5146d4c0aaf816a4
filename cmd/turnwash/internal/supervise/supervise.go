// Package supervise runs a command in the foreground, alone or behind a proxy that ends with it.
package supervise

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// Behind is like [Run], and serves the proxy for as long as the child runs.
func Behind(ctx context.Context, child *exec.Cmd, listener net.Listener, p *proxy.Proxy) (status int, err error) {
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- p.Serve(ctx, listener, proxy.Server{Drain: time.Second}) }()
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
