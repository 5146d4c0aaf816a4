package store

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

// A plan is what repair will do, gathered during the first pass. The methods
// that the index calls do nothing on a nil plan.
type plan struct {
	*RepairOptions
	marked  bool // the file starts with a byte order mark
	damaged []damagedLine
	dropped []extent
	edits   map[int64]*recordEdit // by offset
	changes []chain.Change
}

// A damagedLine is replaced by the records that it holds, each on its own line.
type damagedLine struct {
	extent
	records []extent
}

type recordEdit struct {
	extent
	content chain.Value
	relinks []Relink
}

func (p *plan) report(place chain.Place, rule string, action chain.Action, problem, fix string) {
	p.changes = append(p.changes, chain.Change{Rule: rule, Action: action, Problem: problem, Fix: fix, Place: place})
}

func (p *plan) size() int {
	if p == nil {
		return 0
	}
	return len(p.edits)
}

// damage notes a line that is not exactly one valid record. Until a record is
// found in it, all of it is dropped.
func (p *plan) damage(l line) {
	if p == nil {
		return
	}
	p.damaged = append(p.damaged, damagedLine{extent: l.extent()})
	p.dropped = append(p.dropped, l.extent())
	p.report(l.place(), Unreadable, chain.Dropped, "the line is not one valid record", "move what is damaged to the .dropped file")
}

// within returns the damaged line that l is a piece of, or nil.
func (p *plan) within(l line) *damagedLine {
	if last := len(p.damaged) - 1; last >= 0 && l.offset < p.damaged[last].end() {
		return &p.damaged[last]
	}
	return nil
}

func (p *plan) lose(l line) {
	if p != nil && p.within(l) == nil {
		p.damage(l)
	}
}

// dropMark takes off a byte order mark, which the agents' own loaders trip on.
func (p *plan) dropMark(l line) {
	if p != nil {
		p.marked = true
		p.report(l.place(), "byte-order-mark", chain.Dropped, "the file starts with a byte order mark", "remove it")
	}
}

// keep notes a valid record.
func (p *plan) keep(l line) {
	if p == nil {
		return
	}
	if d := p.within(l); d != nil {
		// What is dropped of the line is now what stands before and after the record.
		last := len(p.dropped) - 1
		rest := p.dropped[last]
		p.dropped = p.dropped[:last]
		for _, x := range [...]extent{{rest.offset, int(l.offset - rest.offset)}, {l.extent().end(), int(rest.end() - l.extent().end())}} {
			if text := l.doc.Input()[l.start+int(x.offset-l.offset):][:x.length]; len(bytes.Trim(text, spacing)) > 0 {
				p.dropped = append(p.dropped, x)
			}
		}
		d.records = append(d.records, l.extent())
		p.report(l.place(), Unreadable, chain.Moved, "a whole record shares its line with damage", "give it a line of its own")
	}
}

func (p *plan) edit(record extent) *recordEdit {
	if p.edits == nil {
		p.edits = make(map[int64]*recordEdit)
	}
	if p.edits[record.offset] == nil {
		p.edits[record.offset] = &recordEdit{extent: record}
	}
	return p.edits[record.offset]
}

// Repairing returns the options if the file is being repaired, and else nil.
func (x *Index) Repairing() *RepairOptions {
	if x.plan == nil {
		return nil
	}
	return x.plan.RepairOptions
}

// Fill has a repair give content to the message of a record.
func (x *Index) Fill(r *Record, content chain.Value, rule, problem, fix string) {
	x.plan.edit(r.line.extent()).content = content
	x.plan.report(r.Entry.Place(), rule, chain.Rewritten, problem, fix)
}

func (x *Index) planRelinks() {
	for _, link := range x.relinks {
		e := x.Entries.At(link.From)
		edit := x.plan.edit(extent{e.offset, int(e.length)})
		edit.relinks = append(edit.relinks, link)
		x.plan.report(e.Place(), "lost-links", chain.Rewritten, link.Member+" is spoilt by a lost entry", "link past it")
	}
}

// writeRepaired is the second pass.
func (x *Index) writeRepaired(w io.Writer) error {
	edited, at := slices.Sorted(maps.Keys(x.plan.edits)), int64(0)
	if x.plan.marked {
		at = int64(len(wire.BOM))
	}
	// copyTo writes the file up to an offset, with the edits that lie before it.
	copyTo := func(end int64) error {
		for ; len(edited) > 0 && edited[0] < end; edited = edited[1:] {
			edit := x.plan.edits[edited[0]]
			if err := x.copy(w, at, edit.offset); err != nil {
				return err
			}
			if err := x.writeEdited(w, edit); err != nil {
				return err
			}
			at = edit.end()
		}
		return x.copy(w, at, end)
	}
	for _, d := range x.plan.damaged {
		if err := copyTo(d.offset); err != nil {
			return err
		}
		for _, record := range d.records {
			at = record.offset
			if err := copyTo(record.end()); err != nil {
				return err
			}
			if _, err := io.WriteString(w, "\n"); err != nil {
				return err
			}
		}
		at = min(d.end()+1, x.size)
	}
	unfinished := at < x.size
	if err := copyTo(x.size); err != nil || !unfinished {
		return err
	}
	// Without a final line feed, the next record would be glued on.
	last, err := x.slice(x.size-1, 1)
	if err == nil && last[0] != '\n' {
		_, err = io.WriteString(w, "\n")
	}
	return err
}

func (x *Index) writeEdited(w io.Writer, edit *recordEdit) error {
	doc, root, err := x.Load(&Entry{offset: edit.offset, length: int32(edit.length)})
	if err != nil {
		return err
	}
	defer x.Release(doc)
	start, end := doc.Span(root)
	if edit.content != nil {
		doc.Set(root, "message.content", edit.content)
	}
	for _, link := range edit.relinks {
		name, err := x.nameOf(link)
		if err != nil {
			return err
		}
		doc.Set(root, link.Member, name)
	}
	_, err = w.Write(append(doc.Append(slices.Clone(doc.buf[:start]), root), doc.buf[end:]...))
	return err
}

// nameOf returns how a link is to refer to its new entry.
func (x *Index) nameOf(link Relink) (chain.Value, error) {
	switch {
	case link.Index:
		return strconv.AppendInt(nil, int64(link.To), 10), nil
	case link.To == None:
		return chain.Value("null"), nil
	}
	doc, root, err := x.Load(x.Entries.At(link.To))
	if err != nil {
		return nil, err
	}
	defer x.Release(doc)
	return bytes.Clone(doc.Member(root, x.Format.ID)), nil
}

func (x *Index) writeDropped(w io.Writer) error {
	for _, piece := range x.plan.dropped {
		data, err := x.slice(piece.offset, piece.length)
		if err != nil {
			return err
		}
		if _, err := w.Write(append(slices.Clip(data), '\n')); err != nil {
			return err
		}
	}
	return nil
}
