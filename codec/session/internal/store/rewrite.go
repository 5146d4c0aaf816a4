package store

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A Rewrite collects changes to the records of a file of JSON lines, and then writes the file anew. Whatever the
// changes, it mends the damage that the first pass has found.
type Rewrite struct {
	Index *Index
	// Parent is the member in which a record has its parent's id, and NewID returns an id for a new record. Both are
	// unset for a format whose records are not linked.
	Parent string
	NewID  func() string
	// Ends and Starts list the other members that hold a record's id. If that record is dropped or gets records added
	// after it, a member in Ends follows the last of its replacements, and a member in Starts the first.
	// Each id in an array of Lists gives way to all its replacements.
	Ends, Starts, Lists []string

	changes map[int32]*change
	// The new records wait in a file, since together they may be as large as the session.
	spool Spool
	size  int64
}

type change struct {
	record  extent // the new record, or zero if it is unchanged
	dropped bool
	after   []extent
}

func (r *Rewrite) of(entry int32) *change {
	if r.changes == nil {
		r.changes = make(map[int32]*change)
	}
	if r.changes[entry] == nil {
		r.changes[entry] = new(change)
	}
	return r.changes[entry]
}

func (r *Rewrite) put(record rawjson.Object) extent {
	at := extent{r.size, len(record.JSON)}
	if r.spool.File == nil {
		r.Index.Fail(r.spool.Create())
	}
	_, err := r.spool.Write(record.JSON)
	r.Index.Fail(err)
	r.size = at.end()
	return at
}

func (r *Rewrite) get(at extent) rawjson.Object {
	record := make([]byte, at.length)
	_, err := r.spool.ReadAt(record, at.offset)
	r.Index.Fail(err)
	return rawjson.Split(record)
}

// Record returns an entry's record, with the changes made so far.
func (r *Rewrite) Record(entry int32) rawjson.Object {
	if c := r.changes[entry]; c != nil && c.record.length > 0 {
		return r.get(c.record)
	}
	return r.Index.patched(r.Index.Stored(entry), r.Index.Entries.At(entry).offset)
}

// Replace replaces an entry's record.
func (r *Rewrite) Replace(entry int32, record rawjson.Object) { r.of(entry).record = r.put(record) }

// Drop removes an entry's record. Records that refer to it are linked to its parent instead.
func (r *Rewrite) Drop(entry int32) { r.of(entry).dropped = true }

// Append adds a record, with a new id, after an entry and after any records that were appended there earlier.
func (r *Rewrite) Append(entry int32, record rawjson.Object) {
	if r.Parent != "" {
		record = record.WithText(r.Index.Format.ID, r.NewID())
	}
	r.of(entry).after = append(r.of(entry).after, r.put(record))
}

// Write writes the file. A copy passes each record through finish, which may change it, or return the zero Object to
// leave it out. The offset is that of the stored record; an added record has the offset of the one that it follows.
// A repair has no finish, and keeps even the lines that hold no object.
func (r *Rewrite) Write(w io.Writer, finish func(record rawjson.Object, offset int64) rawjson.Object) error {
	defer r.spool.Close()
	x, out, entries := r.Index, bufio.NewWriter(w), make(map[int64]int32)
	for entry := range r.changes {
		entries[x.Entries.At(entry).offset] = entry
	}
	write := func(pieces ...[]byte) {
		for _, piece := range append(pieces, []byte("\n")) {
			_, err := out.Write(piece)
			x.Fail(err)
		}
	}
	for offset, text := range x.records {
		stored := bytes.Trim(text, spacing)
		lead, trail, _ := bytes.Cut(text, stored)
		switch {
		case finish == nil && x.patches[offset] == nil:
			write(text)
		case finish == nil:
			write(lead, x.patched(rawjson.Split(stored), offset).JSON, trail)
		case chain.Value(stored).IsObject():
			r.inPlaceOf(entries[offset], x.patched(rawjson.Split(stored), offset), func(record rawjson.Object) {
				if record = finish(record, offset); record.JSON != nil {
					write(lead, record.JSON, trail)
				}
			})
		}
	}
	return cmp.Or(x.err, out.Flush())
}

// inPlaceOf writes the records for a stored one: itself unless it is dropped, and then the appended ones, each linked
// to the one before. The entry is None for a record that has no changes.
func (r *Rewrite) inPlaceOf(entry int32, record rawjson.Object, write func(rawjson.Object)) {
	c, parent := cmp.Or(r.changes[entry], new(change)), record.Get(r.Index.Format.ID)
	if c.record.length > 0 {
		record = r.get(c.record)
	}
	if !c.dropped {
		write(r.relinked(record))
	} else if c.after != nil && r.Parent != "" { // doing this for each of many dropped entries would take quadratic time
		parent = r.LastID(r.Index.Entries.At(entry).Parent)
	}
	for _, at := range c.after {
		if record = r.get(at); r.Parent != "" {
			record, parent = record.With(r.Parent, parent), record.Get(r.Index.Format.ID)
		}
		write(record)
	}
}

// relinked updates a record's references to entries that are dropped, or have records appended to them.
func (r *Rewrite) relinked(record rawjson.Object) rawjson.Object {
	if r.Parent == "" {
		return record
	}
	for _, member := range slices.Concat([]string{r.Parent}, r.Ends, r.Starts) {
		id := record.Get(member)
		if !id.IsString() {
			continue
		}
		entry := r.Index.Entries.Find(Hash(id))
		switch c := r.changes[entry]; {
		case c == nil || !c.dropped && c.after == nil:
		case slices.Contains(r.Starts, member):
			record = record.With(member, r.firstID(entry))
		default:
			record = record.With(member, r.LastID(entry))
		}
	}
	for _, member := range r.Lists {
		var ids []rawjson.Object
		for _, id := range record.List(member) {
			entry := r.Index.Entries.Find(Hash(id.JSON))
			if r.changes[entry] == nil {
				ids = append(ids, id)
				continue
			}
			for _, id := range r.IDs(entry) {
				ids = append(ids, rawjson.Split(id))
			}
		}
		record = record.Update(member, rawjson.Array(ids))
	}
	return record
}

// IDs returns the ids of the records that are written for an entry.
func (r *Rewrite) IDs(entry int32) (ids []chain.Value) {
	c := cmp.Or(r.changes[entry], new(change))
	if !c.dropped {
		ids = append(ids, r.Index.idOf(entry))
	}
	for _, at := range c.after {
		ids = append(ids, r.get(at).Get(r.Index.Format.ID))
	}
	return ids
}

// LastID returns the id of the last record that is written for an entry. If none is, it tries the entry's parent, and
// so on. It returns null if no ancestor is left.
func (r *Rewrite) LastID(entry int32) chain.Value {
	for range r.Index.Entries.Len() { // the bound ends the loop if the parents form a cycle
		if ids := r.IDs(entry); ids != nil {
			return ids[len(ids)-1]
		}
		entry = r.Index.Entries.At(entry).Parent
	}
	return chain.Value("null")
}

// firstID returns the id of the first record that is written for an entry. If none is, it tries the entry's child, and
// so on.
func (r *Rewrite) firstID(entry int32) chain.Value {
	for next := entry; next < r.Index.Entries.Len(); next++ {
		if next != entry && r.Index.Entries.At(next).Parent != entry {
			continue
		}
		if entry = next; r.IDs(entry) != nil {
			return r.IDs(entry)[0]
		}
	}
	return r.LastID(entry)
}
