package recovery

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// The oldest lessons are dropped when there are maxLessons, or when together they name more than
	// maxBlocks blocks. The statistics of scopes are cleared when there are maxScopes.
	maxLessons, maxBlocks, maxScopes = 1 << 14, 1 << 19, 1 << 12
	// lifetime is how long a lesson lasts; it is limited because providers lift their restrictions.
	// shortLifetime applies to a lesson learned from a timeout, and to a failed search. It is also the
	// length of the pause after failuresToPause failed searches.
	lifetime, shortLifetime = 24 * time.Hour, 10 * time.Minute
	failuresToPause         = 3
)

// A Lesson is the plan that a provider accepted for one history. It holds no message text and no API key.
type Lesson struct {
	// These four are fingerprints. Key is what the lesson is looked up by; see historyOf. Opening covers the
	// first turn, Whole all the turns, and Prompt the system prompt.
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
	// Failed is the fingerprint of an error that a search could not get rid of, or zero.
	Failed uint64 `json:"failed,omitempty"`
}

// scopeStats records how the searches in one scope went. It serves only to order or pause later searches,
// and is not saved to the file.
type scopeStats struct {
	worked      []string // the steps that last mended a refusal
	failures    int      // failed searches in a row
	pausedUntil time.Time
}

// A Store keeps lessons. It is safe for concurrent use. The zero value is empty, and has no file.
type Store struct {
	file *sharedFile // nil if the lessons are kept in memory only
	warn func(error) // is told when the file cannot be read or written

	mu       sync.Mutex
	lessons  map[uint64]Lesson
	openings map[uint64]map[int]bool // by Lesson.Opening, the values of Lesson.Turns that occur
	blocks   int                     // an upper bound on the blocks that the lessons name
	scopes   map[Scope]scopeStats
	readErr  error // from the last time that the file was read
}

// NewStore returns a store that keeps its lessons in a file, and calls warn when it cannot use the file.
func NewStore(path string, warn func(error)) *Store {
	return &Store{file: &sharedFile{path: path}, warn: warn}
}

// Empty reports whether there is no lesson to look for.
func (s *Store) Empty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reload()
	return len(s.lessons) == 0
}

// update calls change with the store locked, and saves the lessons if there is a file.
func (s *Store) update(change func()) {
	if s.file == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		change()
	} else if err := s.rewrite(change); err != nil {
		s.warn(fmt.Errorf("the lessons were not saved: %w", err))
	}
}

func (s *Store) put(l Lesson) {
	if s.lessons == nil || len(s.lessons) >= maxLessons || s.blocks > maxBlocks {
		kept := s.live()
		s.reset(kept[len(kept)/8:])
	}
	if s.openings[l.Opening] == nil {
		s.openings[l.Opening] = make(map[int]bool)
	}
	s.lessons[l.Key], s.openings[l.Opening][l.Turns] = l, true
	for _, step := range l.Plan {
		s.blocks += len(step.Blocks)
	}
}

func (s *Store) reset(lessons []Lesson) {
	s.lessons, s.openings, s.blocks = make(map[uint64]Lesson), make(map[uint64]map[int]bool), 0
	for _, l := range lessons {
		s.put(l)
	}
}

func (s *Store) live() []Lesson { return live(slices.Collect(maps.Values(s.lessons))) }

// live returns the lessons that have not expired, the first to expire first.
func live(lessons []Lesson) []Lesson {
	slices.SortFunc(lessons, func(a, b Lesson) int { return a.Expires.Compare(b.Expires) })
	return slices.DeleteFunc(lessons, func(l Lesson) bool { return time.Now().After(l.Expires) })
}

// inScope calls use with the statistics of a scope, which use may change.
func (s *Store) inScope(scope Scope, use func(*scopeStats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.scopes[scope]
	if use(&e); s.scopes == nil || len(s.scopes) >= maxScopes {
		s.scopes = make(map[Scope]scopeStats)
	}
	s.scopes[scope] = e
}

// find returns the lesson of the longest history that h continues, or the zero Lesson. A history still
// matches if its last turn was changed or removed, or if its system prompt was changed. If both differ, it
// counts as another conversation.
func (s *Store) find(h *History) Lesson {
	s.mu.Lock()
	defer s.mu.Unlock()
	lengths := s.openings[h.turns[0].sum]
	for i, p := range slices.Backward(append(h.turns, prefix{key: h.turns[len(h.turns)-1].sum})) {
		if !lengths[i+1] {
			continue
		}
		l := s.lessons[p.key]
		if l.Key == p.key && (l.Whole == p.sum || l.Prompt == h.prompt) && time.Now().Before(l.Expires) {
			return l
		}
	}
	return Lesson{}
}
