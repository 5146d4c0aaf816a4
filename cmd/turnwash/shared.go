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

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/provider"
)

var (
	logFormats = []string{"text", "json"}
	logLevels  = []string{"debug", "info", "warn", "error"}
)

// sharedFlags configure what all the routes of a proxy share: the log and the memory budget.
type sharedFlags struct {
	logFormat, logLevel string
	maxMemory           int64
}

func (f *sharedFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "the lowest `level` that is logged: debug, info, warn or error")
	flags.Int64Var(&f.maxMemory, "max-memory", 512<<20,
		"the `bytes` that requests in flight may take before others wait; 0 for no limit")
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
	logger       *slog.Logger
	memoryBudget provider.Option
	lessons      map[string]provider.Option // by the path of the file
}

func (f *sharedFlags) open(log io.Writer) (*shared, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	var level slog.Level
	_ = level.UnmarshalText([]byte(f.logLevel)) // check has validated the name
	options := &slog.HandlerOptions{Level: level}
	logger := slog.New(slog.NewTextHandler(log, options))
	if f.logFormat == "json" {
		logger = slog.New(slog.NewJSONHandler(escapingWriter{log}, options))
	}
	// Without a soft limit, the garbage collector lets the heap grow to twice the size of the live data.
	if f.maxMemory > 0 && os.Getenv("GOMEMLIMIT") == "" {
		const forTheRest = 512 << 20
		debug.SetMemoryLimit(min(f.maxMemory, math.MaxInt64-forTheRest) + forTheRest)
	}
	budget := provider.WithMemory(f.maxMemory)
	return &shared{logger: logger, memoryBudget: budget, lessons: make(map[string]provider.Option)}, nil
}

// lessonsIn returns the same option for the same file, so that its lessons are held only once.
func (s *shared) lessonsIn(path string) provider.Option {
	if s.lessons[path] == nil {
		warn := func(err error) { s.logger.Warn("the file of lessons cannot be used", "error", err) }
		s.lessons[path] = provider.WithLessons(path, warn)
	}
	return s.lessons[path]
}
