package store

import (
	"bytes"
	"io"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// damage is the part of an [Index] that says what a [Rewrite] must mend.
type damage struct {
	// Repairs describes it, as a repair reports it. It is not in the order of the file.
	Repairs []chain.Change
	damaged []damagedLine
	patches map[int64][]patch // keyed by the record's offset
}

// A damagedLine is a line that is not one valid record. It is replaced by the whole records that it contains, each on
// its own line.
type damagedLine struct {
	extent
	records []extent
}

// A patch sets one member of a valid record: to value or, if that is nil, to the id of the entry to.
type patch struct {
	member string
	value  chain.Value
	to     int32
}

func (d *damage) report(place chain.Place, rule string, action chain.Action, reason string) {
	problem, fix, _ := strings.Cut(reason, "; ")
	d.Repairs = append(d.Repairs, chain.Change{Rule: rule, Action: action, Problem: problem, Fix: fix, Place: place})
}

// Patch notes that a member of the record at a place must get another value. The reason is "problem; fix".
func (d *damage) Patch(place chain.Place, member string, value chain.Value, rule, reason string) {
	d.patches[place.Offset] = append(d.patches[place.Offset], patch{member: member, value: value})
	d.report(place, rule, chain.Rewritten, reason)
}

// Respell notes that a lost entry spoils a member of the record at a place, and the value that mends it.
func (d *damage) Respell(place chain.Place, member string, value chain.Value) {
	d.Patch(place, member, value, "lost-links", member+" is spoilt by a lost entry; link past it")
}

// Relink notes that a member of the record at a place refers to a lost entry, and must refer to another instead.
func (d *damage) Relink(place chain.Place, member string, to int32) {
	d.Respell(place, member, nil)
	patches := d.patches[place.Offset]
	patches[len(patches)-1].to = to
}

// patched returns the record at an offset with its patches applied.
func (x *Index) patched(record rawjson.Object, offset int64) rawjson.Object {
	for _, p := range x.patches[offset] {
		if p.value == nil {
			p.value = x.idOf(p.to)
		}
		record = record.With(p.member, p.value)
	}
	return record
}

// records iterates over the lines that are not damaged, and the whole records of those that are, each with its offset.
// It reads through its own buffer, so that other records may be loaded meanwhile, and stops at the index's first error.
func (x *Index) records(yield func(offset int64, text []byte) bool) {
	var f file
	f.open(x.r, x.size, x.maxLine)
	damaged := x.damaged
	for l := range f.lines {
		records := []extent{l.extent()}
		if len(damaged) > 0 && damaged[0].offset == l.offset {
			if damaged[0].extent != l.extent() {
				x.Fail(ErrChanged)
			}
			records, damaged = damaged[0].records, damaged[1:]
		}
		for _, record := range records {
			if x.err != nil || !yield(record.offset, l.text()[record.offset-l.offset:][:record.length]) {
				return
			}
		}
	}
	x.Fail(f.err)
}

// Dropped returns the text of the damaged lines that is in no record.
func (x *Index) Dropped() (pieces []*io.SectionReader) {
	for _, d := range x.damaged {
		at := d.offset
		for _, record := range append(d.records, extent{offset: d.end()}) {
			if len(bytes.Trim(x.slice(at, int(record.offset-at)), spacing)) > 0 {
				pieces = append(pieces, io.NewSectionReader(x.r, at, record.offset-at))
			}
			at = record.end()
		}
	}
	return pieces
}
