package recovery

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

const fileVersion = 1

// contents is the JSON of a file of lessons.
type contents struct {
	Version int      `json:"version"`
	Lessons []Lesson `json:"lessons"`
}

var errDamaged = errors.New("it is damaged, or is no file of lessons")

// Read returns the lessons in a file that have not expired. A missing or empty file has none.
func Read(path string) ([]Lesson, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var c contents
	var syntax *json.SyntaxError
	switch err := json.Unmarshal(data, &c); {
	case c.Version > fileVersion:
		return nil, fmt.Errorf("%s has lessons of version %d, from a later release", path, c.Version)
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("%s: byte %d: %w", path, syntax.Offset, errDamaged)
	case err != nil, c.Version != fileVersion:
		return nil, fmt.Errorf("%s: %w", path, errDamaged)
	}
	return live(c.Lessons), nil
}

// Forget removes from a file the lessons that match.
func Forget(path string, match func(Lesson) bool) error {
	if lessons, err := Read(path); len(lessons) == 0 {
		return err
	}
	s := NewStore(path, func(error) {})
	return s.rewrite(func() { s.reset(slices.DeleteFunc(s.live(), match)) })
}

// reload reads the file if it has changed. If it cannot be read, the lessons in memory stay as they are.
func (s *Store) reload() {
	if s.file == nil || !s.file.changed() {
		return
	}
	var lessons []Lesson
	if lessons, s.readErr = Read(s.file.path); s.readErr != nil {
		s.warn(s.readErr)
	} else {
		s.reset(lessons)
	}
}

// rewrite locks the file, reloads it, calls change, and writes the lessons back. If the file cannot be
// written, the change still applies in memory.
func (s *Store) rewrite(change func()) error {
	unlock, err := s.file.lock()
	defer unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reload()
	if change(); err == nil && errors.Is(s.readErr, errDamaged) {
		s.readErr = s.file.setAside()
	}
	if err := errors.Join(err, s.readErr); err != nil {
		return err
	}
	data, _ := json.Marshal(contents{fileVersion, s.live()}) // marshalling these types cannot fail
	return s.file.replace(append(data, '\n'))
}
