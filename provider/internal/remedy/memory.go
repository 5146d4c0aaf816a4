package remedy

import (
	"sync"
	"time"
)

const (
	// maxPrints bounds the fingerprints at twice as many, about 2 MB, and maxScopes the rest.
	maxPrints, maxScopes = 1 << 15, 1 << 10
	// lifetime is how long a lesson about the whole upstream holds, since providers lift limits.
	lifetime = 12 * time.Hour
)

// A Scope stands for an upstream, a model and a credential.
type Scope uint64

// Memory keeps the lessons of accepted retries. It is safe for concurrent use, and the
// zero value is empty.
type Memory struct {
	mu     sync.Mutex
	scopes generations[Scope, remembered]
	prints generations[[2]uint64, struct{}]
}

type remembered struct {
	Lessons
	at        time.Time
	hasPrints bool
}

// Recall returns the lessons of a scope, or nil. It calls scope only if it has any at all.
func (m *Memory) Recall(scope func() Scope) *Lessons {
	m.mu.Lock()
	isEmpty := m.scopes.current == nil
	m.mu.Unlock()
	if isEmpty {
		return nil
	}
	key := scope()
	m.mu.Lock()
	defer m.mu.Unlock()
	r, ok := m.recall(key)
	if !ok {
		return nil
	}
	if r.hasPrints {
		r.Known = func(print uint64) bool {
			m.mu.Lock()
			defer m.mu.Unlock()
			_, ok := m.prints.get([2]uint64{uint64(key), print}, maxPrints)
			return ok
		}
	}
	return &r.Lessons
}

func (m *Memory) recall(scope Scope) (remembered, bool) {
	r, ok := m.scopes.get(scope, maxScopes)
	if ok && time.Since(r.at) > lifetime {
		r.Lessons = Lessons{}
	}
	return r, ok
}

// Learn adds lessons to those of a scope.
func (m *Memory) Learn(scope Scope, l Lessons) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for print, isRefused := range l.Refused {
		if isRefused {
			m.prints.put([2]uint64{uint64(scope), print}, struct{}{}, maxPrints)
		}
	}
	old, _ := m.recall(scope)
	hasPrints := old.hasPrints || len(l.Refused) > 0
	l.Refused = nil
	m.scopes.put(scope, remembered{old.with(&l), time.Now(), hasPrints}, maxScopes)
}

// generations is a bounded map. When a generation is full the one before it is
// forgotten, but for the entries that are still in use.
type generations[K comparable, V any] struct{ current, previous map[K]V }

func (g *generations[K, V]) put(key K, value V, size int) {
	if g.current == nil || len(g.current) >= size {
		g.previous, g.current = g.current, make(map[K]V)
	}
	g.current[key] = value
}

func (g *generations[K, V]) get(key K, size int) (V, bool) {
	if value, ok := g.current[key]; ok {
		return value, true
	}
	value, ok := g.previous[key]
	if ok {
		g.put(key, value, size)
	}
	return value, ok
}
