package session

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// tree links the entries as OpenClaw does, except that it links across lost ones.
type tree struct {
	version        int
	entries        entries
	leaf, appendAt int32
	rooted, root   int32           // the last question to rootOf, and its answer
	firstKept      map[int32]int32 // by compaction
	dangling       []reference     // parents that were unknown when they were named

	// records has, in version 1, the entry of each record or what stands in for it.
	records []int32

	substitutes map[uint64]int32 // by the id of a lost entry, what takes its place
	nameless    []int32          // the substitutes of lost lines that show no id
	relinks     []relink
	notes       []chain.Change
}

type reference struct {
	from int32
	id   uint64
}

// A relink is a member of an entry that names a lost entry, and should name another.
type relink struct {
	from, to int32
	member   string
}

var seed = maphash.MakeSeed()

func hashID(id chain.Value) uint64 { return maphash.Bytes(seed, id.Bytes()) }

// unreadable is the name under which what cannot be read is reported.
const unreadable = "unreadable-lines"

func (t *tree) note(place chain.Place, problem, fix string) {
	t.notes = append(t.notes, chain.Change{Rule: unreadable, Action: chain.Dropped, Problem: problem, Fix: fix, Place: place})
}

// lose notes a line that holds no valid record, with what it still shows.
func (t *tree) lose(id, parent chain.Value) {
	substitute := t.appendAt
	if parent != nil {
		if shown, _ := t.resolve(parent); shown != none || !parent.Exists() {
			substitute = shown
		}
	}
	if t.substitutes == nil {
		t.substitutes = make(map[uint64]int32)
	}
	switch {
	case t.version == 1:
		t.records = append(t.records, substitute)
	case id.IsString():
		t.substitutes[hashID(id)] = substitute
	default:
		t.nameless = append(t.nameless, substitute)
	}
}

// resolve returns the entry with an id, or its substitute if it was lost.
func (t *tree) resolve(id chain.Value) (found int32, lost bool) {
	if !id.IsString() {
		return none, false
	}
	hash := hashID(id)
	found = t.entries.find(hash)
	if found != none {
		return found, false
	}
	if substitute, ok := t.substitutes[hash]; ok || len(t.nameless) == 0 {
		return substitute, ok
	}
	// An unknown id belongs to the latest nameless line that no other id claimed.
	last := len(t.nameless) - 1
	found, t.nameless = t.nameless[last], t.nameless[:max(last, 1)]
	t.substitutes[hash] = found
	return found, true
}

// follow resolves a member of the entry that is being added. It reports whether
// the member names something known, which null does.
func (t *tree) follow(id chain.Value, member string) (int32, bool) {
	found, lost := t.resolve(id)
	if lost {
		t.relinks = append(t.relinks, relink{t.entries.length, found, member})
	}
	return found, found != none || lost || !id.Exists()
}

func (t *tree) add(e entry, doc *span.Doc, root driver.Node) {
	member := func(name string) chain.Value { return doc.Value(doc.Get(root, name)) }
	if t.version == 1 {
		t.addFlat(e, doc, root)
		return
	}
	id := member("id")
	if !id.IsString() {
		if e.kind >= messageEntry {
			t.note(e.place(), "the entry has no id", "skip it")
		}
		return
	}
	e.id = hashID(id)
	parentID := member("parentId")
	parent, known := t.follow(parentID, "parentId")
	side := member("appendMode").Is("side")
	switch {
	case e.kind == leafEntry:
		t.addLeaf(e, member("targetId"), member("appendParentId"))
		return
	case !known:
		t.dangling = append(t.dangling, reference{t.entries.length, hashID(parentID)})
	case parentID == nil, parent == t.appendAt && !side:
		parent = t.leaf
	}
	switch e.kind {
	case compactionEntry:
		kept, _ := t.follow(member("firstKeptEntryId"), "firstKeptEntryId")
		t.keep(kept)
	case labelEntry:
		t.follow(member("targetId"), "targetId")
	default:
	}
	e.parent = parent
	t.appendAt = t.entries.add(e)
	if e.kind != unknownEntry && !side {
		t.leaf = t.appendAt
	}
}

// keep sets the first kept entry of the compaction that is being added.
func (t *tree) keep(first int32) {
	if t.firstKept == nil {
		t.firstKept = make(map[int32]int32)
	}
	if last := len(t.relinks) - 1; first == none && last >= 0 && t.relinks[last] == (relink{t.entries.length, none, "firstKeptEntryId"}) {
		first = t.rootOf(t.leaf) // the lost entry was the first of all
		t.relinks[last].to = first
	}
	t.firstKept[t.entries.length] = first
}

// rootOf remembers its last answer, so that asking as a branch grows stays linear.
func (t *tree) rootOf(leaf int32) int32 {
	i := leaf
	for t.entries.at(i).parent != none && i != t.rooted {
		i = t.entries.at(i).parent
	}
	if i != t.rooted || i == none {
		t.root = i
	}
	t.rooted = leaf
	return t.root
}

func (t *tree) addLeaf(e entry, targetID, appendID chain.Value) {
	target, known := t.follow(targetID, "targetId")
	appendAt, appendKnown := target, true
	if appendID != nil {
		appendAt, appendKnown = t.follow(appendID, "appendParentId")
	}
	if known && appendKnown {
		t.leaf, t.appendAt = target, appendAt
	}
	e.parent = t.leaf
	t.entries.add(e)
}

// addFlat adds an entry of version 1, which follows the one before it.
func (t *tree) addFlat(e entry, doc *span.Doc, root driver.Node) {
	if e.kind == compactionEntry {
		index, err := strconv.Atoi(string(doc.Word(root, "firstKeptEntryIndex")))
		if err == nil && index > 0 && index < len(t.records) {
			kept := max(t.records[index], 1)
			t.keep(kept)
			if int(kept) != index {
				t.relinks = append(t.relinks, relink{t.entries.length, kept, "firstKeptEntryIndex"})
			}
		}
	}
	e.parent = t.leaf
	t.leaf = t.entries.add(e)
	t.appendAt, t.records = t.leaf, append(t.records, t.leaf)
}

// finish resolves the parents that stand after their children, and cuts the
// active branch where that makes a cycle.
func (t *tree) finish() {
	if len(t.dangling) == 0 {
		return
	}
	unknown := make(map[int32]bool)
	for _, ref := range t.dangling {
		e := t.entries.at(ref.from)
		e.parent = t.entries.find(ref.id)
		unknown[ref.from] = e.parent == none && ref.from > 1
	}
	seen := make([]bool, t.entries.length)
	for i := t.leaf; i != none; i = t.entries.at(i).parent {
		e := t.entries.at(i)
		seen[i] = true
		if seen[e.parent] || unknown[i] {
			e.parent = none
			t.note(e.place(), "the entry's parent is not before it in the file", "start the history here")
		}
	}
}

// context appends the messages of the active branch that the last compaction
// left, and says how many of them predate it.
func (t *tree) context(list []int32) (_ []int32, compacted int) {
	compaction, after, keptFound := none, 0, false
	for i := t.leaf; i != none && !keptFound; i = t.entries.at(i).parent {
		switch kind := t.entries.at(i).kind; {
		case kind == compactionEntry && compaction == none:
			compaction, after = i, len(list)
			continue
		case kind >= messageEntry && kind != compactionEntry:
			list = append(list, i)
		}
		keptFound = compaction != none && i == t.firstKept[compaction]
	}
	if compaction != none {
		if !keptFound {
			list = list[:after]
		}
		list = append(list, compaction)
		compacted = len(list) - after
	}
	slices.Reverse(list)
	return list, compacted
}

func (e *entry) place() chain.Place {
	return chain.Place{Offset: e.offset, Line: e.line, Message: -1, Block: -1}
}
