package store

import "github.com/turnwash/turnwash/chain"

// Links finds the entries that others name, and a substitute for each that is lost. All
// that name one lost entry get the same substitute, so that no history is hidden and no
// abandoned branch revived.
type Links struct {
	index       *Index
	substitutes map[uint64]int32 // by the id of a lost entry
	nameless    []nameless
	dangling    []reference // parents that were unknown when they were named
	relinks     []Relink
}

// A nameless line is a lost one that shows no id.
type nameless struct{ before, substitute int32 }

type reference struct {
	Relink // To is what to fall back on
	id     uint64
}

// A Relink is a member of an entry that names a lost entry, and should name another.
type Relink struct {
	From, To int32
	Member   string
	// Index is set if the member counts records instead of naming one.
	Index bool
}

// Unknown is the substitute of a lost line that does not show its parent, where only its children can tell.
const Unknown int32 = -1

// LoseEntry notes a lost line with the id that it still shows, if any.
func (l *Links) LoseEntry(id chain.Value, substitute int32) {
	if l.substitutes == nil {
		l.substitutes = make(map[uint64]int32)
	}
	if id.IsString() {
		l.substitutes[Hash(id)] = substitute
	} else {
		l.nameless = append(l.nameless, nameless{l.index.Entries.length, substitute})
	}
}

// Resolve returns the entry with an id, or its substitute if it was lost. It is for formats
// in which an entry follows what it names, so that an unknown id belongs to a lost line.
func (l *Links) Resolve(id chain.Value) (found int32, lost bool) {
	if !id.IsString() {
		return None, false
	}
	hash := Hash(id)
	found = l.index.Entries.Find(hash)
	if found != None {
		return found, false
	}
	if substitute, ok := l.substitutes[hash]; ok || len(l.nameless) == 0 {
		return substitute, ok
	}
	// It belongs to the latest nameless line that no other id claimed.
	last := len(l.nameless) - 1
	found, l.nameless = l.nameless[last].substitute, l.nameless[:max(last, 1)]
	l.substitutes[hash] = found
	return found, true
}

// Relink notes a member that repair is to change.
func (l *Links) Relink(r Relink) { l.relinks = append(l.relinks, r) }

// AwaitParent notes that the entry being added names a parent that has not come. If it
// never does, the entry before it takes its place, as the dialect gives it.
func (l *Links) AwaitParent(id chain.Value, member string, before int32) {
	l.dangling = append(l.dangling, reference{Relink{From: l.index.Entries.length, To: before, Member: member}, Hash(id)})
}

// LinkParents resolves the parents that stand after their children, and links past those that are nowhere.
func (l *Links) LinkParents() {
	entries := &l.index.Entries
	if l.substitutes == nil && l.dangling != nil {
		l.substitutes = make(map[uint64]int32)
	}
	// The entries from start to reach may hang from a later one, which must not hang from them in turn.
	var start, reach int32
	var unclaimed []nameless
	for _, ref := range l.dangling {
		e := entries.At(ref.From)
		e.Parent = entries.Find(ref.id)
		if e.Parent != None {
			if reach < ref.From {
				start = ref.From
			}
			reach = max(reach, e.Parent)
			continue
		}
		for ; len(l.nameless) > 0 && l.nameless[0].before <= ref.From; l.nameless = l.nameless[1:] {
			unclaimed = append(unclaimed, l.nameless[0])
		}
		substitute, wasLost := l.substitutes[ref.id]
		const nearby = 64 // entries; an older lost line is more likely some other record
		if last := len(unclaimed) - 1; !wasLost && last >= 0 && ref.From-unclaimed[last].before < nearby {
			substitute, wasLost, unclaimed = unclaimed[last].substitute, true, unclaimed[:last]
		}
		if reach >= ref.From {
			ref.To = min(ref.To, start-1)
		}
		if wasLost && substitute != Unknown && substitute < ref.From {
			ref.To = substitute
		}
		if ref.To == None && !wasLost {
			continue // the first of a file may go on from another file
		}
		e.Parent, l.substitutes[ref.id] = ref.To, ref.To
		l.Relink(ref.Relink)
		if !wasLost {
			l.index.Note(e.Place(), "the entry's parent was never written", "link it to the entry before")
		}
	}
}

// CutCycle ends the branch of a leaf where its parents go round in a circle.
func (l *Links) CutCycle(leaf int32) {
	if len(l.dangling) == 0 { // then every parent is before its child
		return
	}
	entries := &l.index.Entries
	seen := make([]bool, entries.length)
	for i := leaf; i != None; i = entries.At(i).Parent {
		e := entries.At(i)
		seen[i] = true
		if seen[e.Parent] {
			e.Parent = None
			l.index.Note(e.Place(), "the entry's parent is not before it in the file", "start the history here")
		}
	}
}
