package session

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// A plan is what repair will do, gathered during the first pass. The methods
// that the index calls do nothing on a nil plan.
type plan struct {
	failed, blank string // the texts for such turns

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
	relinks []relink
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
	p.report(l.place(), unreadable, chain.Dropped, "the line is not one valid record", "move what is damaged to the .dropped file")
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

// keep notes a valid record. Its root is zero for the header.
func (p *plan) keep(l line, root driver.Node) {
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
		p.report(l.place(), unreadable, chain.Moved, "a whole record shares its line with damage", "give it a line of its own")
	}
	if doc := &l.doc.Doc; string(doc.Word(root, "type")) == "message" {
		p.fill(l, doc, doc.Get(root, "message"))
	}
}

func (p *plan) fill(l line, doc *span.Doc, message driver.Node) {
	content := doc.Get(message, "content")
	asBlocks := func(text string) chain.Value {
		return slices.Concat([]byte(`[{"type":"text","text":`), chain.Quote(text), []byte("}]"))
	}
	switch string(doc.Word(message, "role")) {
	case "assistant":
		if stopOf(doc, message) == chain.StopError && doc.Value(content).Empty() {
			p.edit(l.extent()).content = asBlocks(p.failed)
			p.report(l.place(), "failed-turns", chain.Rewritten, "the turn failed before it had content", "say so")
		}
	case "user":
		if !isBlank(doc, content) {
			return
		}
		p.edit(l.extent()).content = asBlocks(p.blank)
		if doc.Kind(content) == '"' {
			p.edit(l.extent()).content = chain.Quote(p.blank)
		}
		p.report(l.place(), "blank-turns", chain.Rewritten, "the user turn is blank", "say that content is omitted")
	}
}

func isBlank(doc *span.Doc, content driver.Node) bool {
	for n := range doc.Items(content) {
		if shapeOf(doc, n) != text || !doc.Value(doc.Get(n, "text")).Blank() {
			return false
		}
	}
	return doc.Kind(content) == '[' || doc.Kind(content) == '{' || doc.Value(content).Blank()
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

func (p *plan) relink(t *tree) {
	for _, link := range t.relinks {
		e := t.entries.at(link.from)
		edit := p.edit(extent{e.offset, int(e.length)})
		edit.relinks = append(edit.relinks, link)
		p.report(e.place(), "lost-links", chain.Rewritten, link.member+" is spoilt by a lost entry", "link past it")
	}
}

// writeRepaired is the second pass.
func (s *indexed) writeRepaired(w io.Writer) error {
	edited, at := slices.Sorted(maps.Keys(s.plan.edits)), int64(0)
	// copyTo writes the file up to an offset, with the edits that lie before it.
	copyTo := func(end int64) error {
		for ; len(edited) > 0 && edited[0] < end; edited = edited[1:] {
			edit := s.plan.edits[edited[0]]
			if err := s.file.copy(w, at, edit.offset); err != nil {
				return err
			}
			if err := s.writeEdited(w, edit); err != nil {
				return err
			}
			at = edit.end()
		}
		return s.file.copy(w, at, end)
	}
	for _, d := range s.plan.damaged {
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
		at = min(d.end()+1, s.file.size)
	}
	unfinished := at < s.file.size
	if err := copyTo(s.file.size); err != nil || !unfinished {
		return err
	}
	// Without a final line feed, the next record would be glued on.
	last, err := s.file.slice(s.file.size-1, 1)
	if err == nil && last[0] != '\n' {
		_, err = io.WriteString(w, "\n")
	}
	return err
}

func (s *indexed) writeEdited(w io.Writer, edit *recordEdit) error {
	doc, root, err := s.file.load(&entry{offset: edit.offset, length: int32(edit.length)})
	if err != nil {
		return err
	}
	defer s.file.release(doc)
	start, end := doc.Span(root)
	if edit.content != nil {
		doc.Set(root, "message.content", edit.content)
	}
	for _, link := range edit.relinks {
		name, err := s.nameOf(link.to)
		if err != nil {
			return err
		}
		doc.Set(root, link.member, name)
	}
	_, err = w.Write(append(doc.Append(slices.Clone(doc.buf[:start]), root), doc.buf[end:]...))
	return err
}

// nameOf returns how other entries refer to one.
func (s *indexed) nameOf(i int32) (chain.Value, error) {
	switch {
	case s.tree.version == 1:
		return strconv.AppendInt(nil, int64(i), 10), nil
	case i == none:
		return chain.Value("null"), nil
	}
	doc, root, err := s.file.load(s.tree.entries.at(i))
	if err != nil {
		return nil, err
	}
	defer s.file.release(doc)
	return bytes.Clone(doc.Member(root, "id")), nil
}

func (s *indexed) writeDropped(w io.Writer) error {
	for _, x := range s.plan.dropped {
		data, err := s.file.slice(x.offset, x.length)
		if err != nil {
			return err
		}
		if _, err := w.Write(append(slices.Clip(data), '\n')); err != nil {
			return err
		}
	}
	return nil
}
