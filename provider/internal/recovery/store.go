package recovery

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// The oldest entries are dropped when there are maxEntries, or when together they name more than
	// maxBlocks blocks. The records of scopes and of unfinished searches are cleared when there are maxRecords.
	maxEntries, maxBlocks, maxRecords = 1 << 14, 1 << 19, 1 << 12
	// lifetime is how long a lesson or a suspicion lasts; it is limited because providers lift their
	// restrictions. shortLifetime is that of a failed or unfinished search. It is also the length of the pause
	// after failuresToPause failed searches.
	lifetime, shortLifetime = 24 * time.Hour, 10 * time.Minute
	failuresToPause         = 3
)

// A scopeRecord says how the searches in one scope went. It serves only to order or pause later searches.
type scopeRecord struct {
	worked      []string // the steps of the latest lesson
	failures    int      // failed searches since a request was last accepted
	pausedUntil time.Time
}

// A Store keeps entries. It is safe for concurrent use. The zero value is empty, and has no file.
type Store struct {
	file *journal    // nil if the entries are kept in memory only
	warn func(error) // is told when the file cannot be read or written

	mu      sync.Mutex
	entries map[uint64]*Entry // by key
	blocks  int               // an upper bound on the blocks that the entries name
	// These index the entries, and may also hold what deleted ones had.
	openings map[uint64]bool
	lengths  map[int]bool
	stems    map[uint64]uint64 // the key of the latest plan with this stem

	// These are not saved to the file.
	scopes   map[Scope]scopeRecord
	searches map[uint64]progress // by the fingerprint of the history
}

// NewStore returns a store that keeps its entries in a file, and calls warn when it cannot use the file.
func NewStore(path string, warn func(error)) *Store {
	s := &Store{warn: warn}
	s.file = &journal{path: path, store: s}
	return s
}

// Empty reports whether there is no entry to look for.
func (s *Store) Empty() bool {
	if s.file != nil && s.file.mu.TryLock() { // if another request is at the file, that one catches up
		defer s.file.mu.Unlock()
		if err := s.file.catchUp(); err != nil {
			s.warn(err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.entries) == 0
}

// update stores entries, or deletes those that have expired, and saves that if there is a file.
func (s *Store) update(entries ...Entry) {
	if s.file == nil {
		s.load(entries, false)
	} else if err := s.file.add(entries); err != nil {
		s.warn(fmt.Errorf("the lessons were not saved: %w", err))
	}
}

// load takes entries into memory. With replace, it forgets all others.
func (s *Store) load(entries []Entry, replace bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if replace || s.entries == nil {
		s.reset()
	}
	now := time.Now()
	for _, e := range entries {
		if !e.isLive(now) {
			delete(s.entries, e.Key())
			continue
		}
		if len(s.entries) >= maxEntries || s.blocks > maxBlocks || len(s.stems) > 2*maxEntries {
			kept := s.sorted()
			s.reset()
			for i := len(kept) / 8; i < len(kept); i++ {
				s.put(kept[i])
			}
		}
		s.put(&e)
	}
}

func (s *Store) reset() {
	s.entries, s.stems, s.blocks = make(map[uint64]*Entry), make(map[uint64]uint64), 0
	s.openings, s.lengths = make(map[uint64]bool), make(map[int]bool)
}

func (s *Store) put(e *Entry) {
	s.entries[e.Key()], s.openings[e.Opening], s.lengths[e.Turns] = e, true, true
	if e.State != Failed {
		s.stems[e.Stem] = e.Key()
	}
	for _, step := range e.Plan {
		s.blocks += len(step.Blocks)
	}
}

// sorted returns the entries that have not expired, the first to expire first.
func (s *Store) sorted() []*Entry {
	now := time.Now()
	entries := slices.SortedFunc(maps.Values(s.entries), func(a, b *Entry) int { return a.Expires.Compare(b.Expires) })
	return slices.DeleteFunc(entries, func(e *Entry) bool { return !e.isLive(now) })
}

// live is sorted, for a caller that does not hold the lock. The entries must not be changed.
func (s *Store) live() []*Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sorted()
}

// edit calls change with the record under a key of one of the store's maps, and stores it back.
func edit[K comparable, V any](s *Store, records *map[K]V, key K, change func(*V)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := (*records)[key]
	if change(&record); *records == nil || len(*records) >= maxRecords {
		*records = make(map[K]V)
	}
	(*records)[key] = record
}

// noteHealthy ends the pause of a scope, whose upstream evidently does not refuse everything.
func (s *Store) noteHealthy(scope Scope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.scopes[scope]; ok {
		s.scopes[scope] = scopeRecord{worked: r.worked}
	}
}

// Read returns the entries in a file that have not expired. A missing or empty file has none.
func Read(path string) ([]*Entry, error) {
	s := NewStore(path, nil)
	err := s.file.catchUp()
	return s.live(), err
}

// Forget removes from a file the entries that match.
func Forget(path string, match func(*Entry) bool) error {
	s := NewStore(path, nil)
	err := s.file.catchUp()
	var gone []Entry
	for _, e := range s.live() {
		if match(e) {
			gone = append(gone, e.forgotten())
		}
	}
	if err != nil || gone == nil {
		return err
	}
	return s.file.add(gone)
}
