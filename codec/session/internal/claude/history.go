package claude

import (
	"cmp"
	"iter"
	"slices"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A history is the part of a transcript that the second pass uses.
type history struct {
	items []item
	marks []mark  // indexed by entry number
	next  []int32 // for each line of a reply, the next line of that reply
	taken []bool  // for each of transcript.results, whether it is in items yet
}

// An item is one message of the history. If block is wholeLine, it is the reply that starts at entry, or a user line
// without its results. Otherwise it is the result with that index among the line's blocks.
type item struct{ entry, block int32 }

const wholeLine = -1

type mark uint8

const (
	onPath mark = 1 << iota // on the active branch
	kept                    // preserved by a compaction
	listed                  // already added to the items
)

func (t *transcript) isOnPath(entry int32) bool { return t.marks[entry]&onPath != 0 }

// path returns and marks the active branch, from the root to the newest message. It splices in each segment that a
// compaction preserves, after the segment's anchor.
func (t *transcript) path() (path []int32) {
	leaf := t.newest()
	heads, anchors := make(map[int32]int32), make(map[int32]int32)
	for _, s := range t.segments {
		if anchor := cmp.Or(t.Entries.Find(s.anchor), s.boundary); s.boundary < leaf {
			heads[s.head], anchors[anchor] = anchor, s.tail
		}
	}
	inSegment := false
	for i := leaf; i != none && !t.isOnPath(i); {
		if tail := anchors[i]; tail != none && !t.isOnPath(tail) {
			delete(anchors, i)
			i, inSegment = tail, true
			continue
		}
		path, t.marks[i] = append(path, i), onPath
		if inSegment {
			t.marks[i] |= kept
		}
		if anchor := heads[i]; anchor != none {
			// The kept segment ends here. The walk must not enter it again at its tail, which a
			// rewind can have left off the branch.
			delete(anchors, anchor)
			t.marks[i] |= kept
			i, inSegment = anchor, false
		} else {
			i = t.Entries.At(i).Parent
		}
	}
	slices.Reverse(path)
	return path
}

// newest returns the end of the active branch. That is the last message of the file or, if descendants of that message
// were written before it, the last descendant. If the file has only a subagent's records, it uses those.
func (t *transcript) newest() int32 {
	early := make(map[int32]int32) // for a parent, its child that was written before it
	for i := range t.Entries.Len() {
		if parent := t.Entries.At(i).Parent; parent > i {
			early[parent] = i
		}
	}
	leaf := cmp.Or(t.leaf[0], t.leaf[1])
	for early[leaf] != none {
		leaf = early[leaf]
	}
	return leaf
}

// History lists the messages of the active branch. It puts the results of a reply right after that reply, even those
// that are stored on a side branch, as the results of parallel calls are.
func (t *transcript) History() (length, compacted int) {
	t.marks, t.next, t.taken = make([]mark, t.Entries.Len()), make([]int32, t.Entries.Len()), make([]bool, len(t.results))
	for i := range t.Entries.Len() {
		t.next[t.Entries.At(i).Link] = i
	}
	slices.SortFunc(t.results, compareResults)
	for _, i := range t.path() {
		switch e := t.Entries.At(i); {
		case t.marks[i]&listed != 0:
		case e.Kind == reply:
			t.listReply(i)
		case e.Kind == user:
			t.listUser(i)
		}
		if t.marks[i]&kept != 0 {
			compacted = len(t.items)
		}
	}
	t.results, t.taken = nil, nil
	return len(t.items), compacted
}

func compareResults(a, b result) int {
	return cmp.Or(cmp.Compare(a.call, b.call), cmp.Compare(a.entry, b.entry), cmp.Compare(a.block, b.block))
}

// lines iterates over the lines of a reply. If a line was written twice, it yields only the last copy.
func (t *transcript) lines(first int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i := first; i != none; i = t.next[i] {
			isCopied := t.next[i] != none && t.isLaterInReply(t.Entries.Find(t.Entries.At(i).ID), i)
			if !isCopied && !yield(i) {
				return
			}
		}
	}
}

// isLaterInReply reports whether entry is a later line of the same reply as line.
func (t *transcript) isLaterInReply(entry, line int32) bool {
	i := t.next[line]
	for i != none && i < entry {
		i = t.next[i]
	}
	return i == entry
}

// listReply adds the reply that a line belongs to, followed by the results of its calls.
func (t *transcript) listReply(first int32) {
	for t.Entries.At(first).Link != none {
		first = t.Entries.At(first).Link
	}
	t.items = append(t.items, item{first, wholeLine})
	results := len(t.items)
	for i := range t.lines(first) {
		t.marks[i] |= listed
		for block := range t.Seek(i).Items(contentPath) {
			if block.Is("type", "tool_use") {
				t.listResult(store.Hash(block.Get("id")), i)
			}
		}
	}
	// A result's line may have other blocks too. If the line is on a side branch, History will not visit it, so add
	// those blocks here.
	for _, it := range t.items[results:] {
		if t.marks[it.entry] == 0 {
			t.marks[it.entry] = listed
			t.listUser(it.entry)
		}
	}
}

// listResult adds the result of a call that callLine holds. If several results have the call's id, it takes the first
// that follows the call, but prefers a child of callLine on the active branch.
func (t *transcript) listResult(call uint64, callLine int32) {
	const nearest = 4
	at, _ := slices.BinarySearchFunc(t.results, result{call, callLine, 0}, compareResults)
	best := -1
	for i := max(at-1, 0); i < min(at+nearest, len(t.results)); i++ {
		switch r := t.results[i]; {
		case r.call != call || t.taken[i]:
		case best < at,
			t.isOnPath(r.entry) && !t.isOnPath(t.results[best].entry) && t.Entries.At(r.entry).Parent == callLine:
			best = i
		}
	}
	if best >= 0 {
		t.taken[best], t.items = true, append(t.items, item{t.results[best].entry, t.results[best].block})
	}
}

// listUser adds those results of a user line that no call has taken, and then the line's other blocks as one message.
func (t *transcript) listUser(entry int32) {
	blocks, results := t.SeekItems(entry, contentPath), 0
	for i, block := range blocks {
		if !isResult(block) {
			continue
		}
		results++
		wanted := result{store.Hash(block.Get("tool_use_id")), entry, int32(i)}
		if at, found := slices.BinarySearchFunc(t.results, wanted, compareResults); found && !t.taken[at] {
			t.taken[at], t.items = true, append(t.items, item{entry, int32(i)})
		}
	}
	if results == 0 || results < len(blocks) {
		t.items = append(t.items, item{entry, wholeLine})
	}
}
