package main

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/provider"
)

var (
	logFormats = []string{"text", "json"}
	logLevels  = []string{"debug", "info", "warn", "error"}
)

// sharedFlags are about what all the routes of a proxy share: the log and the memory.
type sharedFlags struct {
	logFormat, logLevel string
	maxMemory           int64
}

func (f *sharedFlags) register(cmd *cobra.Command) {
	const maxMemory = 512 << 20
	flags := cmd.Flags()
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "the lowest `level` that is logged: debug, info, warn or error")
	flags.Int64Var(&f.maxMemory, "max-memory", maxMemory, "the `bytes` that requests in flight may take before others wait; 0 for no limit")
}

func (f *sharedFlags) check() error {
	switch {
	case !slices.Contains(logFormats, f.logFormat):
		return errors.New("--log-format must be text or json")
	case !slices.Contains(logLevels, strings.ToLower(f.logLevel)):
		return errors.New("--log-level must be debug, info, warn or error")
	case f.maxMemory < 0:
		return errors.New("--max-memory must not be negative")
	}
	return nil
}

// shared is what all the routes of a proxy share.
type shared struct {
	logger  *slog.Logger
	memory  provider.Option
	lessons map[string]provider.Option // by the path of the file
}

func (f *sharedFlags) open(log io.Writer) (*shared, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	var level slog.Level
	if err := level.UnmarshalText([]byte(f.logLevel)); err != nil {
		return nil, err
	}
	options := &slog.HandlerOptions{Level: level}
	logger := slog.New(slog.NewTextHandler(log, options))
	if f.logFormat == "json" {
		logger = slog.New(slog.NewJSONHandler(inertJSON{log}, options))
	}
	// Left alone, the collector lets the heap grow to twice what requests and pools hold.
	if f.maxMemory > 0 && os.Getenv("GOMEMLIMIT") == "" {
		const forTheRest = 512 << 20
		debug.SetMemoryLimit(min(f.maxMemory, math.MaxInt64-forTheRest) + forTheRest)
	}
	return &shared{logger: logger, memory: provider.WithMemory(f.maxMemory), lessons: make(map[string]provider.Option)}, nil
}

// lessonsIn returns the same option for the same file, so that its lessons are held only once.
func (s *shared) lessonsIn(path string) provider.Option {
	if s.lessons[path] == nil {
		s.lessons[path] = provider.WithLessons(path, func(err error) { s.logger.Warn("the file of lessons cannot be used", "error", err) })
	}
	return s.lessons[path]
}
