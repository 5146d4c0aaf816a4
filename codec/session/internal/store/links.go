package store

import "github.com/turnwash/turnwash/chain"

// links is the part of an [Index] that resolves the ids by which entries refer to each other. A lost entry gets a
// substitute, usually its parent. All references to one lost entry get the same substitute, so that the repair neither
// cuts off history nor revives an abandoned branch.
type links struct {
	substitutes map[uint64]int32 // keyed by the hash of a lost entry's id
	nameless    []nameless
	dangling    []reference // references to parents that had not been seen yet
}

// A nameless line is a lost line whose id is unreadable. next is the number of the first entry that follows it.
type nameless struct{ next, substitute int32 }

type reference struct {
	from, to int32 // to is the parent to use if the id never appears
	member   string
	id       uint64
}

// Unknown is the substitute for a lost line whose parent is unreadable. [Index.LinkParents] then links the line's
// children to the entry before them.
const Unknown int32 = -1

// LoseEntry notes a lost line, its id if that is still readable, and the entry that should take its place.
func (x *Index) LoseEntry(id chain.Value, substitute int32) {
	if id.IsString() {
		x.substitutes[Hash(id)] = substitute
	} else {
		x.nameless = append(x.nameless, nameless{x.Entries.length, substitute})
	}
}

// Resolve returns the entry with an id, or its substitute if that entry is lost. It assumes that records refer only to
// earlier records, so that an id which has not been seen may be that of a nameless line.
func (x *Index) Resolve(id chain.Value) (found int32, lost bool) {
	if !id.IsString() {
		return None, false
	}
	hash := Hash(id)
	found = x.Entries.Find(hash)
	if found != None {
		return found, false
	}
	if substitute, ok := x.substitutes[hash]; ok || len(x.nameless) == 0 {
		return substitute, ok
	}
	// Assume that the id is that of the latest nameless line which no other id has taken. The earliest such line is
	// never used up, so it serves for all further unknown ids.
	last := len(x.nameless) - 1
	found, x.nameless = x.nameless[last].substitute, x.nameless[:max(last, 1)]
	x.substitutes[hash] = found
	return found, true
}

// AwaitParent notes that the entry being added names a parent that has not been seen yet. If that parent never appears,
// the fallback entry becomes the parent.
func (x *Index) AwaitParent(id chain.Value, member string, fallback int32) {
	x.dangling = append(x.dangling, reference{x.Entries.length, fallback, member, Hash(id)})
}

// LinkParents ends the first pass. It links the entries whose parents came later in the file, and picks a substitute
// for each parent that never came.
func (x *Index) LinkParents() {
	// The entries from start to reach may descend from a parent that comes later in the file. If that parent needs a
	// substitute, it must be an entry before start, or the links would form a cycle.
	var start, reach int32
	var unclaimed []nameless
	for _, ref := range x.dangling {
		e := x.Entries.At(ref.from)
		e.Parent = x.Entries.Find(ref.id)
		if e.Parent != None {
			if reach < ref.from {
				start = ref.from
			}
			reach = max(reach, e.Parent)
			continue
		}
		for ; len(x.nameless) > 0 && x.nameless[0].next <= ref.from; x.nameless = x.nameless[1:] {
			unclaimed = append(unclaimed, x.nameless[0])
		}
		substitute, wasLost := x.substitutes[ref.id]
		const nearby = 64 // in entries; a lost line further back is unlikely to be the missing parent
		if last := len(unclaimed) - 1; !wasLost && last >= 0 && ref.from-unclaimed[last].next < nearby {
			substitute, wasLost, unclaimed = unclaimed[last].substitute, true, unclaimed[:last]
		}
		if reach >= ref.from {
			ref.to = min(ref.to, start-1)
		}
		if wasLost && substitute != Unknown && substitute < ref.from {
			ref.to = substitute
		}
		if ref.to == None && !wasLost {
			continue // the parent of a file's first entry may be in another file
		}
		e.Parent, x.substitutes[ref.id] = ref.to, ref.to
		x.Relink(e.Place(), ref.member, ref.to)
		if !wasLost {
			x.Note(e.Place(), "the entry's parent was never written", "link it to the entry before")
		}
	}
}

// CutCycle follows the parents from leaf. If they form a cycle, it cuts the link that closes the cycle.
func (x *Index) CutCycle(leaf int32) {
	if len(x.dangling) == 0 { // every parent precedes its child, so there is no cycle
		return
	}
	seen := make([]bool, x.Entries.length)
	for i := leaf; i != None; i = x.Entries.At(i).Parent {
		e := x.Entries.At(i)
		seen[i] = true
		if seen[e.Parent] {
			e.Parent = None
			x.Note(e.Place(), "the entry's parent is not before it in the file", "start the history here")
		}
	}
}
