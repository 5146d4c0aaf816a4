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
	m := NewStore(path, func(error) {})
	return m.rewrite(func() { m.reset(slices.DeleteFunc(m.live(), match)) })
}

// reload reads the file if it has changed. One that cannot be read changes no lesson.
func (m *Store) reload() {
	if m.file == nil || !m.file.changed() {
		return
	}
	var lessons []Lesson
	if lessons, m.readErr = Read(m.file.path); m.readErr != nil {
		m.warn(m.readErr)
	} else {
		m.reset(lessons)
	}
}

// rewrite changes the lessons as they are on disk. If it fails, the change holds in memory.
func (m *Store) rewrite(change func()) error {
	unlock, err := m.file.lock()
	defer unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reload()
	if change(); err == nil && errors.Is(m.readErr, errDamaged) {
		m.readErr = m.file.setAside()
	}
	if err := errors.Join(err, m.readErr); err != nil {
		return err
	}
	data, _ := json.Marshal(contents{fileVersion, m.live()}) // these types cannot fail
	return m.file.replace(append(data, '\n'))
}
