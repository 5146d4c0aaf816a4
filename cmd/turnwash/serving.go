package main

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/provider"
)

// servingFlags say how the requests of a route are served. The proxy and run commands share them.
type servingFlags struct {
	ruleFlags
	fit, dryRun, failClosed    bool
	headerTimeout, bodyTimeout time.Duration
	attempts                   int
	lessons, saveRefused       string
	// These have flags only in proxy, since run always sets them.
	recovery, noWebSocket bool
}

func (f *servingFlags) register(flags *pflag.FlagSet) {
	const headerTimeout = 10 * time.Minute // without streaming, a model answers only when it has finished
	f.ruleFlags.register(flags)
	flags.BoolVar(&f.fit, "fit", false, "let retries give up anything, even the oldest parts of a long conversation")
	flags.IntVar(&f.attempts, "attempts", 0,
		"the most times that a request is sent; 1 for no retry (default 8, 16 with recovery, 4 for Copilot)")
	flags.StringVar(&f.lessons, "lessons", "", "keep what recovery learns in this `file`, across restarts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "log what would change, and send the original")
	flags.BoolVar(&f.failClosed, "fail-closed", false,
		"answer 400 to a request that cannot be repaired, instead of sending it untouched")
	flags.DurationVar(&f.headerTimeout, "header-timeout", headerTimeout, "how long the upstream may take to respond")
	flags.DurationVar(&f.bodyTimeout, "body-timeout", 30*time.Second, "how long a client may pause within its body")
	flags.StringVar(&f.saveRefused, "save-refused", "",
		"save refused requests, with their whole conversation, in this `folder` for explain")
}

func (f *servingFlags) check() error {
	if f.attempts < 0 {
		return errors.New("--attempts must not be negative")
	}
	return f.ruleFlags.check()
}

// handling returns what a route does with its requests. It makes the folder of --save-refused.
func (f *servingFlags) handling(s *shared) (proxy.Handling, error) {
	opts, err := f.options()
	if err := cmp.Or(f.check(), err); err != nil {
		return proxy.Handling{}, err
	}
	opts = append(opts, s.memoryBudget, provider.WithAttempts(f.attempts))
	opts = appendIf(opts, f.recovery, provider.WithRecovery())
	opts = appendIf(opts, f.fit, provider.WithFit())
	opts = appendIf(opts, f.dryRun, provider.DryRun())
	opts = appendIf(opts, f.failClosed, provider.FailClosed())
	if f.lessons != "" {
		opts = append(opts, s.lessonsIn(f.lessons))
	}
	if f.saveRefused != "" {
		err = os.MkdirAll(f.saveRefused, 0o700)
	}
	return proxy.Handling{
		Options: opts, MaxBytes: int64(f.maxBytes), HeaderTimeout: f.headerTimeout, BodyTimeout: f.bodyTimeout,
		NoWebSocket: f.noWebSocket || f.failClosed, SaveRefused: f.saveRefused,
	}, err
}
