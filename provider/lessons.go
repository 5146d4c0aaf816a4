package provider

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// WithLessons keeps the lessons of recovery in a file, so that they outlast the process. Several processes
// may share the file. It has mode 0600, and holds no message text and no API key.
//
// Requests do not fail if the file cannot be read or written. The error goes to warn, or to the default
// logger of package slog if warn is nil.
func WithLessons(path string, warn func(error)) Option {
	if warn == nil {
		warn = func(err error) { slog.Warn("turnwash: the file of lessons cannot be used", "error", err) }
	}
	store := recovery.NewStore(path, warn)
	return func(c *config) { c.lessons = store }
}

// A Lesson is what recovery remembers about one refused conversation: the steps that made it acceptable.
type Lesson struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	API  API    `json:"api"`
	// Model is the model's id.
	Model string `json:"model"`
	// Steps names the steps that later requests of the conversation get.
	Steps []string `json:"steps"`
	// Exhausted is set if the provider refused everything that the latest search tried. That search is not
	// repeated until the lesson expires.
	Exhausted bool      `json:"exhausted,omitempty"`
	Expires   time.Time `json:"expires"`
}

// ReadLessons returns the lessons in a file of [WithLessons], the first to expire first.
// A file that does not exist has none.
func ReadLessons(path string) ([]Lesson, error) {
	stored, err := recovery.Read(path)
	lessons := make([]Lesson, len(stored))
	for i, l := range stored {
		lessons[i] = Lesson{idOf(l), l.Host, API(l.API), l.Model, []string{}, l.Failed != 0, l.Expires}
		for _, step := range l.Plan {
			if !slices.Contains(lessons[i].Steps, step.Name) {
				lessons[i].Steps = append(lessons[i].Steps, step.Name)
			}
		}
	}
	return lessons, err
}

// ForgetLessons removes the lessons with these ids from a file. The transports that use the
// file notice on their next request.
func ForgetLessons(path string, ids ...string) error {
	ids = slices.Sorted(slices.Values(ids))
	return recovery.Forget(path, func(l recovery.Lesson) bool {
		_, found := slices.BinarySearch(ids, idOf(l))
		return found
	})
}

func idOf(l recovery.Lesson) string { return fmt.Sprintf("%016x", l.Key) }
