package main

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/provider"
)

// servingFlags are those that proxy and run share.
type servingFlags struct {
	fit, dryRun, failClosed    bool
	headerTimeout, bodyTimeout time.Duration
	maxMemory                  int64
	logFormat, saveRefused     string
	attempts                   int
	lessons                    string
}

func (f *servingFlags) register(cmd *cobra.Command) {
	const (
		headerTimeout = 10 * time.Minute // a model that does not stream answers only when it has finished
		bodyTimeout   = 30 * time.Second
		maxMemory     = 512 << 20
	)
	flags := cmd.Flags()
	flags.BoolVar(&f.fit, "fit", false, "let recovery cut the oldest parts of a conversation that is too long")
	flags.IntVar(&f.attempts, "attempts", 0, "the most requests that recovery sends for one (default 16, and 4 for Copilot)")
	flags.StringVar(&f.lessons, "lessons", "", "keep what recovery learns in this `file`, across restarts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "log what would change, and send the original")
	flags.BoolVar(&f.failClosed, "fail-closed", false, "answer 400 to a request that cannot be repaired, instead of sending it untouched")
	flags.DurationVar(&f.headerTimeout, "header-timeout", headerTimeout, "how long the upstream may take to start its answer")
	flags.DurationVar(&f.bodyTimeout, "body-timeout", bodyTimeout, "how long a client may pause within its body")
	flags.Int64Var(&f.maxMemory, "max-memory", maxMemory, "the `bytes` that requests in flight may take before others wait; 0 for no limit")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.saveRefused, "save-refused", "", "save refused requests, with their whole conversation, in this `folder` for explain")
}

// config returns a proxy's settings, but for its routes.
func (f *servingFlags) config(rules *ruleFlags, recovery bool, log io.Writer) (proxy.Config, error) {
	c := proxy.Config{MaxBytes: int64(rules.maxBytes), HeaderTimeout: f.headerTimeout, BodyTimeout: f.bodyTimeout, SaveRefused: f.saveRefused}
	switch f.logFormat {
	case "text":
		c.Logger = slog.New(slog.NewTextHandler(log, nil))
	case "json":
		c.Logger = slog.New(slog.NewJSONHandler(inertJSON{log}, nil))
	default:
		return c, errors.New("--log-format must be text or json")
	}
	if f.maxMemory < 0 || f.attempts < 0 {
		return c, errors.New("--max-memory and --attempts must not be negative")
	}
	opts, err := rules.options()
	if err != nil {
		return c, err
	}
	c.Options = append(slices.Clip(opts), provider.WithMemory(f.maxMemory), provider.WithAttempts(f.attempts))
	add := func(wanted bool, opt provider.Option) {
		if wanted {
			c.Options = append(c.Options, opt)
		}
	}
	add(recovery, provider.WithRecovery())
	add(f.fit, provider.WithFit())
	add(f.lessons != "", provider.WithLessons(f.lessons, func(err error) { c.Logger.Warn("the file of lessons cannot be used", "error", err) }))
	add(f.dryRun, provider.DryRun())
	add(f.failClosed, provider.FailClosed())
	if f.saveRefused != "" {
		err = os.MkdirAll(f.saveRefused, 0o700)
	}
	return c, err
}
