package config

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
)

// Run holds the flags for the private proxy of the run command. They have defaults of their own.
type Run struct {
	servingFlags
	shared shared
	flags  *pflag.FlagSet
}

// Register adds the flags to a set.
func (f *Run) Register(flags *pflag.FlagSet) {
	f.register(flags)
	f.shared.register(flags)
	f.flags, f.recovery, f.handling.NoWebSocket = flags, true, true
	f.minimal, flags.Lookup("minimal").DefValue = true, "true"
	flags.Lookup("lessons").Usage = "keep what recovery learns in this `file`, or in none if it is empty " +
		"(default: in the user's cache folder)"
}

// Open returns what every route does with its requests, and a logger that writes to log.
func (f *Run) Open(log io.Writer) (proxy.Handling, *slog.Logger, error) {
	if !f.flags.Changed("lessons") {
		f.lessons, _ = DefaultLessons() // without a cache folder, lessons are kept only in memory
	}
	// Minimal mode ignores --image-max-px, so that flag turns the mode off unless --minimal is given too.
	if f.flags.Changed("image-max-px") && f.imageSide > 0 && !f.flags.Changed("minimal") {
		f.minimal = false
	}
	f.shared.open(log)
	handling, err := f.open(&f.shared)
	return handling, f.shared.logger, err
}

// DefaultLessons returns the path of the file that run keeps its lessons in.
func DefaultLessons() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "turnwash", "lessons.json"), nil
}
