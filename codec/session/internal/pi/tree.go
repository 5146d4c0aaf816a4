package pi

import (
	"bytes"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

const none = store.None

// A tree is the dialect for one file. It links the entries as OpenClaw does, but also bridges lost entries. The Link of
// a compaction or a reset is the first entry that it keeps, and the Link of an edit is the entry that it edits.
type tree struct {
	*store.Index
	version int
	// leaf is the end of the active branch. appendAt is the entry that OpenClaw would give the next record as parent.
	// They differ after a record that is appended beside the branch.
	leaf, appendAt int32
	rooted, root   int32 // the last argument of rootOf, and its result
	// records maps the record numbers of version 1 to entries. A lost record maps to its substitute.
	records []int32
	summary store.Summary

	context   []int32 // the entries of the history, in order
	compacted int
	edits     map[int32]int32 // for each edited entry, the latest edit on the active branch
}

func (t *tree) Lose(piece []byte) {
	substitute := t.appendAt
	if parent := rawjson.Member(piece, "parentId"); parent != nil {
		if shown, _ := t.Resolve(parent); shown != none || !parent.Exists() {
			substitute = shown
		}
	}
	if t.version == 1 {
		t.records = append(t.records, substitute)
	} else {
		t.LoseEntry(rawjson.Member(piece, "id"), substitute)
	}
}

// follow returns the entry whose id is in a member of r. It reports false if that id is unknown. A member that is null
// or absent counts as known.
func (t *tree) follow(r *store.Record, member string) (int32, bool) {
	id := r.Get(member)
	found, lost := t.Resolve(id)
	if lost {
		t.Relink(r.Entry.Place(), member, found)
	}
	return found, found != none || lost || !id.Exists()
}

// link adds a record's entry to the tree, and moves the leaf if the record continues the active branch.
func (t *tree) link(r *store.Record) {
	e := r.Entry
	if t.version == 1 {
		t.linkFlat(r)
		return
	}
	id := r.Get("id")
	if !id.IsString() {
		if e.Kind >= compactionEntry {
			t.Note(e.Place(), "the entry has no id", "skip it")
		}
		return
	}
	e.ID = store.Hash(id)
	parent, known := t.follow(r, "parentId")
	side := r.Is("appendMode", "side")
	switch {
	case e.Kind == leafEntry:
		t.moveLeaf(r)
		e.Parent = t.leaf
		t.Entries.Add(e)
		return
	case !known:
		t.AwaitParent(r.Get("parentId"), "parentId", t.leaf)
	case parent == t.appendAt && !side, parent == none && r.Get("parentId") == nil:
		parent = t.leaf
	}
	switch e.Kind {
	case compactionEntry, resetEntry:
		e.Link = t.firstKept(r)
	case labelEntry:
		t.follow(r, "targetId")
	case editEntry:
		// Do not use Resolve here: an edit of a lost entry must not be applied to the substitute.
		e.Link = t.Entries.Find(store.Hash(r.Get("targetId")))
		if !r.Get("replacement").Exists() {
			e.Kind = removalEntry
		}
	}
	e.Parent = parent
	t.appendAt = t.Entries.Add(e)
	if e.Kind != unknownEntry && !side {
		t.leaf = t.appendAt
	}
}

// firstKept returns the first entry that a compaction keeps. A compaction that keeps nothing names its own id there.
func (t *tree) firstKept(r *store.Record) int32 {
	const member = "firstKeptEntryId"
	if bytes.Equal(r.Get(member), r.Get("id")) {
		return none
	}
	first, lost := t.Resolve(r.Get(member))
	if lost && first == none {
		first = t.rootOf(t.leaf) // the lost entry was the root, so everything is kept
	}
	if lost {
		t.Relink(r.Entry.Place(), member, first)
	}
	return first
}

// rootOf returns the first entry of leaf's branch. It caches its last result, so that repeated calls on a growing
// branch take linear time in total.
func (t *tree) rootOf(leaf int32) int32 {
	i := leaf
	for t.Entries.At(i).Parent != none && i != t.rooted {
		i = t.Entries.At(i).Parent
	}
	if i != t.rooted || i == none {
		t.root = i
	}
	t.rooted = leaf
	return t.root
}

// moveLeaf applies a record of type "leaf", which switches to another branch.
func (t *tree) moveLeaf(r *store.Record) {
	target, known := t.follow(r, "targetId")
	appendAt, appendKnown := target, true
	if r.Get("appendParentId") != nil {
		appendAt, appendKnown = t.follow(r, "appendParentId")
	}
	if known && appendKnown {
		t.leaf, t.appendAt = target, appendAt
	}
}

// keptIndex is where a compaction of version 1 has the number of the first record that it keeps.
const keptIndex = "firstKeptEntryIndex"

// linkFlat adds an entry of version 1. That version has no ids, so each entry's parent is the previous entry.
func (t *tree) linkFlat(r *store.Record) {
	e := r.Entry
	if e.Kind == compactionEntry {
		index := r.Int(keptIndex)
		if index > 0 && index < int64(len(t.records)) {
			e.Link = max(t.records[index], 1)
		}
		if e.Link != none && int64(e.Link) != index {
			t.Respell(e.Place(), keptIndex, rawjson.Int(e.Link))
		}
	}
	e.Parent = t.leaf
	t.leaf = t.Entries.Add(e)
	t.appendAt, t.records = t.leaf, append(t.records, t.leaf)
}
