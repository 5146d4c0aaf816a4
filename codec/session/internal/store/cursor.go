package store

import (
	"slices"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A cursor holds the record that was read last, because the same record is often needed several times in a row.
type cursor struct {
	at     int32
	doc    *Document
	record rawjson.Object
	list   []rawjson.Object
}

// Seek returns the record of an entry, which is empty for None. Its values are valid until another entry is sought.
func (x *Index) Seek(entry int32) rawjson.Object {
	if c := &x.cursor; c.doc == nil || c.at != entry {
		if c.doc != nil {
			x.Release(c.doc)
		}
		doc, root := x.Load(x.Entries.At(entry))
		*c = cursor{entry, doc, rawjson.At(&doc.Doc, root), c.list[:0]}
	}
	return x.cursor.record
}

// SeekItems returns the Items at a path in an entry's record. They are cached with the record, so a dialect must always
// ask for the same path.
func (x *Index) SeekItems(entry int32, path string) []rawjson.Object {
	if record := x.Seek(entry); len(x.cursor.list) == 0 {
		x.cursor.list = slices.AppendSeq(x.cursor.list, record.Items(path))
	}
	return x.cursor.list
}
