package session

import (
	"github.com/turnwash/turnwash/chain/driver"
)

type kind uint8

const (
	unknownEntry kind = iota
	silentEntry       // known, but not part of the context
	modelEntry
	labelEntry
	leafEntry
	// The kinds from here on are messages of the context.
	messageEntry
	branchSummaryEntry
	customMessageEntry
	compactionEntry
)

// none is the number of no entry.
const none int32 = 0

// An entry is what the index keeps of a record: 40 bytes, whatever its size.
type entry struct {
	id           uint64 // a hash
	offset       int64
	length, line int32
	parent       int32
	root         driver.Node // in the file's head, or zero beyond it
	kind         kind
}

// An extent is a range of bytes in the file.
type extent struct {
	offset int64
	length int
}

func (x extent) end() int64 { return x.offset + int64(x.length) }

const pageSize = 1024

// entries is a list that grows without copying, and finds an entry by its id.
type entries struct {
	pages  []*[pageSize]entry
	length int32

	// slots is an open-addressed table of the first hashed entries. Most
	// sessions never need it, since a parent is nearly always the entry before.
	slots  []int32
	hashed int32
}

func (l *entries) emptied() entries { return entries{pages: l.pages} }

func (l *entries) at(i int32) *entry { return &l.pages[uint32(i)/pageSize][uint32(i)%pageSize] }

func (l *entries) add(e entry) int32 {
	if int(l.length) == len(l.pages)*pageSize {
		l.pages = append(l.pages, new([pageSize]entry))
	}
	*l.at(l.length) = e
	l.length++
	return l.length - 1
}

// find returns the latest entry with this id, or none.
func (l *entries) find(id uint64) int32 {
	if last := l.length - 1; l.at(last).id == id {
		return last
	}
	if len(l.slots) < 2*int(l.length) {
		l.slots, l.hashed = make([]int32, 3*int(l.length)), 1
	}
	for ; l.hashed < l.length; l.hashed++ {
		*l.slot(l.at(l.hashed).id) = l.hashed
	}
	return *l.slot(id)
}

func (l *entries) slot(id uint64) *int32 {
	for i := id; ; i++ {
		if s := &l.slots[i%uint64(len(l.slots))]; *s == none || l.at(*s).id == id {
			return s
		}
	}
}
