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
}

func (f *servingFlags) register(cmd *cobra.Command) {
	const (
		headerTimeout = 10 * time.Minute // a model that does not stream answers only when it has finished
		bodyTimeout   = 30 * time.Second
		maxMemory     = 512 << 20
	)
	flags := cmd.Flags()
	flags.BoolVar(&f.fit, "fit", false, "answer a refusal for too many tokens by cutting the oldest parts")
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
	if f.maxMemory < 0 {
		return c, errors.New("--max-memory must not be negative")
	}
	opts, err := rules.options()
	if err != nil {
		return c, err
	}
	c.Options = append(slices.Clip(opts), provider.WithMemory(f.maxMemory))
	add := func(wanted bool, opt provider.Option) {
		if wanted {
			c.Options = append(c.Options, opt)
		}
	}
	add(recovery, provider.WithRecovery())
	add(f.fit, provider.WithFit())
	add(f.dryRun, provider.DryRun())
	add(f.failClosed, provider.FailClosed())
	if f.saveRefused != "" {
		err = os.MkdirAll(f.saveRefused, 0o700)
	}
	return c, err
}
