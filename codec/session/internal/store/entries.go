package store

import (
	"hash/maphash"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// None is the entry number that stands for no entry. Real entries count from 1.
const None int32 = 0

// An Entry is what the index keeps of a record. It takes 40 bytes, however large the record is.
type Entry struct {
	ID           uint64 // the [Hash] of the record's id
	offset       int64
	length, line int32
	root         driver.Node // the parsed record, if it lies in the file's head, and otherwise zero
	Parent       int32
	// Each dialect gives Link and Kind its own meaning.
	Link int32
	Kind uint8
}

// Place returns the record's position in the file.
func (e *Entry) Place() chain.Place {
	return chain.Place{Offset: e.offset, Line: e.line, Message: -1, Block: -1}
}

var seed = maphash.MakeSeed()

// Hash returns the hash of an id.
func Hash(id chain.Value) uint64 { return maphash.Bytes(seed, id.Bytes()) }

// An extent is a range of bytes in the file.
type extent struct {
	offset int64
	length int
}

func (x extent) end() int64 { return x.offset + int64(x.length) }

const pageSize = 1024

// Entries is a list that can find an entry by its id. It is stored in pages, so that growing it copies nothing.
type Entries struct {
	pages  []*[pageSize]Entry
	length int32

	// slots is an open-addressed hash table of the entries whose numbers are below hashed. It is filled on demand: most
	// sessions never need it, since a parent is nearly always the previous entry.
	slots  []int32
	hashed int32
}

// Len returns the number that the next entry gets.
func (l *Entries) Len() int32 { return l.length }

// At returns the entry with a number.
func (l *Entries) At(i int32) *Entry { return &l.pages[uint32(i)/pageSize][uint32(i)%pageSize] }

// Add appends e, and returns its number.
func (l *Entries) Add(e Entry) int32 {
	if int(l.length) == len(l.pages)*pageSize {
		l.pages = append(l.pages, new([pageSize]Entry))
	}
	*l.At(l.length) = e
	l.length++
	return l.length - 1
}

// Find returns the latest entry with this id, or None.
func (l *Entries) Find(id uint64) int32 {
	if last := l.length - 1; l.At(last).ID == id {
		return last
	}
	if len(l.slots) < 2*int(l.length) {
		l.slots, l.hashed = make([]int32, 3*int(l.length)), 1
	}
	for ; l.hashed < l.length; l.hashed++ {
		*l.slot(l.At(l.hashed).ID) = l.hashed
	}
	return *l.slot(id)
}

func (l *Entries) slot(id uint64) *int32 {
	for i := id; ; i++ {
		if s := &l.slots[i%uint64(len(l.slots))]; *s == None || l.At(*s).ID == id {
			return s
		}
	}
}
