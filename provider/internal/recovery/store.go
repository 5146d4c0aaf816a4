package recovery

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// The oldest lessons go once there are more than maxLessons, or more than maxBlocks in them all.
	maxLessons, maxBlocks, maxScopes = 1 << 14, 1 << 19, 1 << 12
	// lifetime is how long a lesson holds, since providers lift limits. shortLifetime is for
	// one about a timeout, for a failed search, and for the pause after failuresToPause of those.
	lifetime, shortLifetime = 24 * time.Hour, 10 * time.Minute
	failuresToPause         = 3
)

// A Lesson is the plan that was accepted for one history. It holds no text and no key.
type Lesson struct {
	// These are fingerprints: of the history as a key, of its first turn, of all its turns, and of its system prompt.
	Key     uint64    `json:"key"`
	Opening uint64    `json:"opening"`
	Whole   uint64    `json:"whole"`
	Prompt  uint64    `json:"prompt"`
	Turns   int       `json:"turns"`
	Host    string    `json:"host"`
	API     string    `json:"api"`
	Model   string    `json:"model"`
	Expires time.Time `json:"expires"`
	Plan    Plan      `json:"steps,omitempty"`
	// Failed is the fingerprint of an error for which a search found no form.
	Failed uint64 `json:"failed,omitempty"`
}

// scopeStats is what searches in one scope have come to. It only orders or pauses later
// searches, and is not stored.
type scopeStats struct {
	worked      []string
	failures    int
	pausedUntil time.Time
}

// Store keeps lessons. It is safe for concurrent use. The zero value is empty, and has no file.
type Store struct {
	file *sharedFile // nil if the lessons are kept in memory only
	warn func(error) // is told when the file cannot be read or written

	mu       sync.Mutex
	lessons  map[uint64]Lesson
	openings map[uint64]map[int]bool // the lengths of the histories that open in each way
	blocks   int                     // at least as many as the lessons have
	scopes   map[Scope]scopeStats
	readErr  error // of the file
}

// NewStore returns a store that keeps its lessons in a file, and calls warn when it cannot use the file.
func NewStore(path string, warn func(error)) *Store {
	return &Store{file: &sharedFile{path: path}, warn: warn}
}

// Empty reports whether there is no lesson to look for.
func (m *Store) Empty() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reload()
	return len(m.lessons) == 0
}

// update changes the lessons, and the file if there is one.
func (m *Store) update(change func()) {
	if m.file == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		change()
	} else if err := m.rewrite(change); err != nil {
		m.warn(fmt.Errorf("the lessons were not saved: %w", err))
	}
}

func (m *Store) put(l Lesson) {
	if m.lessons == nil || len(m.lessons) >= maxLessons || m.blocks > maxBlocks {
		kept := m.live()
		m.reset(kept[len(kept)/8:])
	}
	if m.openings[l.Opening] == nil {
		m.openings[l.Opening] = make(map[int]bool)
	}
	m.lessons[l.Key], m.openings[l.Opening][l.Turns] = l, true
	for _, s := range l.Plan {
		m.blocks += len(s.Blocks)
	}
}

func (m *Store) reset(lessons []Lesson) {
	m.lessons, m.openings, m.blocks = make(map[uint64]Lesson), make(map[uint64]map[int]bool), 0
	for _, l := range lessons {
		m.put(l)
	}
}

func (m *Store) live() []Lesson { return live(slices.Collect(maps.Values(m.lessons))) }

// live returns the lessons that have not expired, the first to expire first.
func live(lessons []Lesson) []Lesson {
	slices.SortFunc(lessons, func(a, b Lesson) int { return a.Expires.Compare(b.Expires) })
	return slices.DeleteFunc(lessons, func(l Lesson) bool { return time.Now().After(l.Expires) })
}

// inScope calls use with the scopeStats of a scope, which it may change.
func (m *Store) inScope(scope Scope, use func(*scopeStats)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.scopes[scope]
	if use(&e); m.scopes == nil || len(m.scopes) >= maxScopes {
		m.scopes = make(map[Scope]scopeStats)
	}
	m.scopes[scope] = e
}

// find returns the lesson of the longest history that h continues. Its last turn may have changed
// or gone, or its system prompt changed, but with both it is another conversation.
func (m *Store) find(h *History) Lesson {
	m.mu.Lock()
	defer m.mu.Unlock()
	lengths := m.openings[h.turns[0].sum]
	for i, p := range slices.Backward(append(h.turns, prefix{key: h.turns[len(h.turns)-1].sum})) {
		if !lengths[i+1] {
			continue
		}
		if l := m.lessons[p.key]; l.Key == p.key && (l.Whole == p.sum || l.Prompt == h.prompt) && time.Now().Before(l.Expires) {
			return l
		}
	}
	return Lesson{}
}
