package store

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A Plan collects, during the first pass, what a repair will do to the file. The methods that the index calls do
// nothing on a nil Plan.
type Plan struct {
	// FailedTurn and BlankTurn are the texts for an assistant turn that failed and for a user turn that is blank.
	FailedTurn, BlankTurn string

	hasBOM  bool
	damaged []damagedLine
	dropped []extent
	edits   map[int64]*recordEdit // keyed by the record's offset
	changes []chain.Change
}

// A damagedLine is a line that is not one valid record. A repair replaces it by the whole records that it contains,
// each on its own line.
type damagedLine struct {
	extent
	records []extent
}

// A recordEdit is what a repair changes in one valid record: its message's content, its links, or both.
type recordEdit struct {
	extent
	content chain.Value
	relinks []Relink
}

func (p *Plan) report(place chain.Place, rule string, action chain.Action, problem, fix string) {
	p.changes = append(p.changes, chain.Change{Rule: rule, Action: action, Problem: problem, Fix: fix, Place: place})
}

func (p *Plan) size() int {
	if p == nil {
		return 0
	}
	return len(p.edits)
}

// damage notes a line that is not exactly one valid record. The whole line is dropped, except for records that are then
// salvaged from it and passed to [Plan.keep].
func (p *Plan) damage(l line) {
	if p == nil {
		return
	}
	p.damaged = append(p.damaged, damagedLine{extent: l.extent()})
	p.dropped = append(p.dropped, l.extent())
	p.report(l.place(), Unreadable, chain.Dropped,
		"the line is not one valid record", "move what is damaged to the .dropped file")
}

// within returns the damaged line that l is a piece of, or nil.
func (p *Plan) within(l line) *damagedLine {
	if last := len(p.damaged) - 1; last >= 0 && l.offset < p.damaged[last].end() {
		return &p.damaged[last]
	}
	return nil
}

func (p *Plan) lose(l line) {
	if p != nil && p.within(l) == nil {
		p.damage(l)
	}
}

// dropBOM removes a byte order mark, which the agents' own loaders cannot parse.
func (p *Plan) dropBOM(l line) {
	if p != nil {
		p.hasBOM = true
		p.report(l.place(), "byte-order-mark", chain.Dropped, "the file starts with a byte order mark", "remove it")
	}
}

// keep notes a valid record. If the record is part of a damaged line, only the text around it is dropped.
func (p *Plan) keep(l line) {
	if p == nil || p.within(l) == nil {
		return
	}
	d, record, last := p.within(l), l.extent(), len(p.dropped)-1
	rest := p.dropped[last]
	before := extent{rest.offset, int(record.offset - rest.offset)}
	after := extent{record.end(), int(rest.end() - record.end())}
	p.dropped = p.dropped[:last]
	for _, x := range [...]extent{before, after} {
		if text := l.doc.Input()[l.start+int(x.offset-l.offset):][:x.length]; len(bytes.Trim(text, spacing)) > 0 {
			p.dropped = append(p.dropped, x)
		}
	}
	d.records = append(d.records, record)
	p.report(l.place(), Unreadable, chain.Moved,
		"a whole record shares its line with damage", "give it a line of its own")
}

func (p *Plan) edit(record extent) *recordEdit {
	if p.edits == nil {
		p.edits = make(map[int64]*recordEdit)
	}
	if p.edits[record.offset] == nil {
		p.edits[record.offset] = &recordEdit{extent: record}
	}
	return p.edits[record.offset]
}

// SetContent plans to replace the content of a record's message.
func (p *Plan) SetContent(r *Record, content chain.Value, rule, problem, fix string) {
	p.edit(r.line.extent()).content = content
	p.report(r.Entry.Place(), rule, chain.Rewritten, problem, fix)
}

// FinishPlan completes the plan after Read. It returns the changes in the order of the file, and whether any text
// is dropped.
func (x *Index) FinishPlan() (changes []chain.Change, drops bool) {
	for _, link := range x.relinks {
		e := x.Entries.At(link.From)
		edit := x.Plan.edit(extent{e.offset, int(e.length)})
		edit.relinks = append(edit.relinks, link)
		problem := link.Member + " is spoilt by a lost entry"
		x.Plan.report(e.Place(), "lost-links", chain.Rewritten, problem, "link past it")
	}
	slices.SortStableFunc(x.Plan.changes, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	return x.Plan.changes, len(x.Plan.dropped) > 0
}

// WriteRepaired writes the file with the plan applied.
func (x *Index) WriteRepaired(w io.Writer) error {
	edited, at := slices.Sorted(maps.Keys(x.Plan.edits)), int64(0)
	if x.Plan.hasBOM {
		at = int64(len(wire.BOM))
	}
	// copyTo writes the file up to an offset, with the edits that lie before it.
	copyTo := func(end int64) {
		for ; len(edited) > 0 && edited[0] < end; edited = edited[1:] {
			edit := x.Plan.edits[edited[0]]
			x.copy(w, at, edit.offset)
			x.writeEdited(w, edit)
			at = edit.end()
		}
		x.copy(w, at, end)
	}
	for _, d := range x.Plan.damaged {
		copyTo(d.offset)
		for _, record := range d.records {
			at = record.offset
			copyTo(record.end())
			x.write(w, []byte("\n"))
		}
		at = min(d.end()+1, x.size)
	}
	unfinished := at < x.size
	copyTo(x.size)
	// End the file with a line feed, or the agent would append its next record to the last line.
	if unfinished && string(x.slice(x.size-1, 1)) != "\n" {
		x.write(w, []byte("\n"))
	}
	return x.err
}

func (x *Index) writeEdited(w io.Writer, edit *recordEdit) {
	doc, root := x.Load(&Entry{offset: edit.offset, length: int32(edit.length)})
	defer x.Release(doc)
	if x.err != nil {
		return
	}
	start, end := doc.Span(root)
	if edit.content != nil {
		doc.Set(root, "message.content", edit.content)
	}
	for _, link := range edit.relinks {
		if link.Index {
			doc.Set(root, link.Member, rawjson.Int(link.To))
		} else {
			doc.Set(root, link.Member, x.idOf(link.To))
		}
	}
	x.write(w, append(doc.Append(slices.Clone(doc.buf[:start]), root), doc.buf[end:]...))
}

// WriteDropped writes the text that the plan drops, each piece on a line of its own.
func (x *Index) WriteDropped(w io.Writer) error {
	for _, piece := range x.Plan.dropped {
		x.copy(w, piece.offset, piece.end())
		x.write(w, []byte("\n"))
	}
	return x.err
}
