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
	// Lossy names those among them that give something up.
	Lossy []string `json:"lossy,omitempty"`
	// Suspected is set if the steps have cured only one turn. They then change no request until it is refused.
	Suspected bool `json:"suspected,omitempty"`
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
		lessons[i] = Lesson{
			ID: idOf(l), Host: l.Host, API: API(l.API), Model: l.Model, Steps: []string{}, Expires: l.Expires,
			Suspected: l.State == recovery.Suspected, Exhausted: l.State == recovery.Failed,
		}
		for _, step := range l.Plan {
			if !slices.Contains(lessons[i].Steps, step.Name) {
				lessons[i].Steps = append(lessons[i].Steps, step.Name)
				if builtInSteps().Named(step.Name).Cost > recovery.Shape {
					lessons[i].Lossy = append(lessons[i].Lossy, step.Name)
				}
			}
		}
	}
	return lessons, err
}

// ForgetLessons removes the lessons with these ids from a file. The transports that use the
// file notice on their next request.
func ForgetLessons(path string, ids ...string) error {
	ids = slices.Sorted(slices.Values(ids))
	return recovery.Forget(path, func(l *recovery.Entry) bool {
		_, found := slices.BinarySearch(ids, idOf(l))
		return found
	})
}

func idOf(l *recovery.Entry) string { return fmt.Sprintf("%016x", l.Key()) }
