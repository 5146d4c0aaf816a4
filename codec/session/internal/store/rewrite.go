package store

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/span"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A Rewrite collects changes to the records of a file of JSON lines, and then writes a copy with those changes.
type Rewrite struct {
	Index *Index
	// Parent is the member in which a record has its parent's id, and NewID returns an id for a new record. Both are
	// unset for a format whose records are not linked.
	Parent string
	NewID  func() string
	// Ends and Starts list the other members that hold a record's id. If that record is dropped or gets records added
	// after it, a member in Ends follows the last of its replacements, and a member in Starts the first.
	Ends, Starts []string

	changes map[int32]*change
}

type change struct {
	record  rawjson.Object // the new record, or nil if it is unchanged
	dropped bool
	after   []rawjson.Object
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

// Record returns an entry's record, with the changes made so far.
func (r *Rewrite) Record(entry int32) rawjson.Object {
	if c := r.changes[entry]; c != nil && c.record.JSON != nil {
		return c.record
	}
	return rawjson.Split(r.Index.JSON(entry))
}

// Replace replaces an entry's record.
func (r *Rewrite) Replace(entry int32, record rawjson.Object) { r.of(entry).record = record }

// Drop removes an entry's record. Records that refer to it are linked to its parent instead.
func (r *Rewrite) Drop(entry int32) { r.of(entry).dropped = true }

// Append adds a record, with a new id, after an entry and after any records that were appended there earlier.
func (r *Rewrite) Append(entry int32, record rawjson.Object) {
	if r.Parent != "" {
		record = record.With(r.Index.Format.ID, chain.Quote(r.NewID()))
	}
	r.of(entry).after = append(r.of(entry).after, record)
}

// Growth returns the net number of records that the changes add before an entry. It is negative if more are dropped.
func (r *Rewrite) Growth(before int32) (records int) {
	for entry, c := range r.changes {
		if entry < before {
			records += len(c.after)
		}
		if entry < before && c.dropped {
			records--
		}
	}
	return records
}

// Write writes the copy. It passes each record through finish, which may change it, or return nil to leave it out. The
// offset is that of the stored record; an added record has the offset of the one that it follows.
func (r *Rewrite) Write(w io.Writer, finish func(record rawjson.Object, offset int64) rawjson.Object) error {
	x, out := r.Index, bufio.NewWriter(w)
	entries, relinks := make(map[int64]int32), make(map[int64][]Relink)
	for entry := range r.changes {
		entries[x.Entries.At(entry).offset] = entry
	}
	for _, link := range x.relinks {
		offset := x.Entries.At(link.From).offset
		relinks[offset] = append(relinks[offset], link)
	}
	err := x.eachRecord(func(record rawjson.Object, offset int64) {
		records := []rawjson.Object{record}
		if entry, isChanged := entries[offset]; isChanged {
			records = r.inPlaceOf(entry, record)
		}
		for i, record := range records {
			if record.JSON == nil {
				continue
			}
			if i == 0 {
				record = r.relinked(record, relinks[offset])
			}
			if record = finish(record, offset); record.JSON != nil {
				_, _ = out.Write(record.JSON) // Flush returns the error
				_ = out.WriteByte('\n')
			}
		}
	})
	return cmp.Or(err, out.Flush())
}

// inPlaceOf returns the records to write for a changed entry: first its own record, which is nil if it is dropped, and
// then the appended ones, each linked to the one before.
func (r *Rewrite) inPlaceOf(entry int32, stored rawjson.Object) []rawjson.Object {
	c, parent := r.changes[entry], stored.Get(r.Index.Format.ID)
	records := []rawjson.Object{stored}
	if c.dropped {
		records[0] = rawjson.Object{}
		// Look up the parent only if it is needed: doing so for each of many dropped entries takes quadratic time.
		if c.after != nil && r.Parent != "" {
			parent = r.LastID(r.Index.Entries.At(entry).Parent)
		}
	} else if c.record.JSON != nil {
		records[0] = c.record
	}
	for _, record := range c.after {
		if r.Parent != "" {
			record, parent = record.With(r.Parent, parent), record.Get(r.Index.Format.ID)
		}
		records = append(records, record)
	}
	return records
}

// relinked updates a record's references to entries that are lost, are dropped, or have records appended to them.
func (r *Rewrite) relinked(record rawjson.Object, lost []Relink) rawjson.Object {
	if r.Parent == "" {
		return record
	}
	for _, member := range slices.Concat([]string{r.Parent}, r.Ends, r.Starts) {
		id := record.Get(member)
		if !id.IsString() {
			continue
		}
		entry := r.Index.Entries.Find(Hash(id))
		i := slices.IndexFunc(lost, func(link Relink) bool { return link.Member == member })
		if i >= 0 {
			entry = lost[i].To
		}
		switch c := r.changes[entry]; {
		case i < 0 && (c == nil || !c.dropped && c.after == nil):
		case slices.Contains(r.Starts, member):
			record = record.With(member, r.firstID(entry))
		default:
			record = record.With(member, r.LastID(entry))
		}
	}
	return record
}

// LastID returns the id of the last record that is written for an entry. If none is, it tries the entry's parent, and
// so on. It returns null if no ancestor is left.
func (r *Rewrite) LastID(entry int32) chain.Value {
	for range r.Index.Entries.Len() { // the bound ends the loop if the parents form a cycle
		c := r.changes[entry]
		if c != nil && c.after != nil {
			return c.after[len(c.after)-1].Get(r.Index.Format.ID)
		}
		if c == nil || !c.dropped {
			return r.Index.idOf(entry)
		}
		entry = r.Index.Entries.At(entry).Parent
	}
	return chain.Value("null")
}

// firstID returns the id of the first record that is written for an entry. If none is, it tries the entry's child, and
// so on.
func (r *Rewrite) firstID(entry int32) chain.Value {
	for child := entry + 1; r.changes[entry] != nil && r.changes[entry].dropped; child++ {
		if after := r.changes[entry].after; after != nil {
			return after[0].Get(r.Index.Format.ID)
		} else if child >= r.Index.Entries.Len() {
			return r.LastID(entry)
		} else if r.Index.Entries.At(child).Parent == entry {
			entry = child
		}
	}
	return r.Index.idOf(entry)
}

// eachRecord visits every valid record, including those salvaged from damaged lines. It reads through its own buffer,
// so that visit may load other records.
func (x *Index) eachRecord(visit func(record rawjson.Object, offset int64)) error {
	var f file
	f.open(x.r, x.size, x.maxLine)
	var doc span.Doc
	isValid := func(text []byte) bool {
		doc.Reset(text)
		root, malformed := doc.Parse(0, len(text), span.Guide{Strict: true})
		return malformed == nil && doc.Kind(root) == '{'
	}
	return f.eachLine(func(l line) error {
		l, _ = l.withoutBOM()
		if isValid(l.text()) {
			visit(rawjson.Split(bytes.TrimSpace(l.text())), l.offset)
			return nil
		}
		for _, p := range salvage(l.text(), x.Format.IsRecord) {
			if part := l.part(p); isValid(part.text()) && x.Format.IsRecord(part.text()) {
				visit(rawjson.Split(part.text()), part.offset)
			}
		}
		return nil
	})
}
