package config

import (
	"io"
	"log/slog"
	"math"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/provider"
)

// servingFlags say how the requests of a route are served. The proxy and run commands share them.
type servingFlags struct {
	Rules
	handling                          proxy.Handling
	recovery, fit, dryRun, failClosed bool
	attempts                          int
	lessons                           string
}

func (f *servingFlags) register(flags *pflag.FlagSet) {
	const headerTimeout = 10 * time.Minute // without streaming, a model answers only when it has finished
	h := &f.handling
	f.Register(flags)
	flags.BoolVar(&f.fit, "fit", false, "let retries give up anything, even the oldest parts of a long conversation")
	flags.IntVar(&f.attempts, "attempts", 0,
		"the most sends of one request; 1 for no retry (default 8, 16 with --recover or --fit, 4 for Copilot)")
	flags.StringVar(&f.lessons, "lessons", "", "keep what recovery learns in this `file`, across restarts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "log what would change, send the original, and never retry")
	flags.BoolVar(&f.failClosed, "fail-closed", false,
		"answer 400 to a request that cannot be repaired, instead of sending it untouched")
	flags.DurationVar(&h.HeaderTimeout, "header-timeout", headerTimeout, "how long the upstream may take to respond")
	flags.DurationVar(&h.BodyTimeout, "body-timeout", 30*time.Second, "how long a client may pause within its body")
	flags.StringVar(&h.SaveRefused, "save-refused", "",
		"save refused requests, with their whole conversation, in this `folder` for explain")
}

// open returns what a route does with its requests. It makes the folder of --save-refused.
func (f *servingFlags) open(s *shared) (h proxy.Handling, err error) {
	h = f.handling
	h.MaxBytes, h.NoWebSocket = int64(f.MaxBytes), h.NoWebSocket || f.failClosed
	h.Options = append(f.Options(), s.memoryBudget, s.lessonsIn(f.lessons), provider.WithAttempts(f.attempts),
		If(f.recovery, provider.WithRecovery()), If(f.fit, provider.WithFit()),
		If(f.dryRun, provider.DryRun()), If(f.failClosed, provider.FailClosed()))
	if h.SaveRefused != "" {
		err = os.MkdirAll(h.SaveRefused, 0o700)
	}
	return h, err
}

// shared is what all the routes of a proxy share: the log, the memory budget and the files of lessons.
type shared struct {
	logFormat, logLevel string
	maxMemory           int64

	// These are set by open.
	logger       *slog.Logger
	memoryBudget provider.Option
	lessons      map[string]provider.Option // by the path of the file
}

func (s *shared) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&s.logLevel, "log-level", "info", "the lowest `level` that is logged: debug, info, warn or error")
	flags.Int64Var(&s.maxMemory, "max-memory", 512<<20,
		"the `bytes` that requests in flight may take before others wait; 0 for no limit")
}

func (s *shared) open(log io.Writer) {
	var level slog.Level
	_ = level.UnmarshalText([]byte(s.logLevel)) // the name has been checked
	options := &slog.HandlerOptions{Level: level}
	s.logger = slog.New(slog.NewTextHandler(log, options))
	if s.logFormat == "json" {
		s.logger = slog.New(slog.NewJSONHandler(log, options))
	}
	// Without a soft limit, the garbage collector lets the heap grow to twice the size of the live data.
	if s.maxMemory > 0 && os.Getenv("GOMEMLIMIT") == "" {
		const forTheRest = 512 << 20
		debug.SetMemoryLimit(min(s.maxMemory, math.MaxInt64-forTheRest) + forTheRest)
	}
	s.memoryBudget, s.lessons = provider.WithMemory(s.maxMemory), make(map[string]provider.Option)
}

// lessonsIn returns the same option for the same file, so that its lessons are held only once.
func (s *shared) lessonsIn(path string) provider.Option {
	if path != "" && s.lessons[path] == nil {
		warn := func(err error) { s.logger.Warn("the file of lessons cannot be used", "error", err) }
		s.lessons[path] = provider.WithLessons(path, warn)
	}
	return If(path != "", s.lessons[path])
}
