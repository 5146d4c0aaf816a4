package session

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/span"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

const latestVersion = 3

// index is the first pass.
func (s *indexed) index(ctx context.Context) error {
	s.tree.entries.add(entry{}) // none
	err := s.file.eachLine(func(l line) error {
		if l.number%checkInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		return cmp.Or(s.indexLine(l), s.pastLimit(l))
	})
	if err == nil && s.tree.version == 0 {
		return s.noHeader(1)
	}
	s.tree.finish()
	return err
}

// These limit what a file becomes in memory, far above what an agent or a crash writes.
const maxEntries, maxDamage, maxBlocks = 10_000_000, 100_000, 50_000

func (s *indexed) pastLimit(l line) error {
	limit := codec.LimitError{Line: int(l.number)}
	switch {
	case l.doc.Full():
		limit.Limit, limit.Of = codec.MaxValues, "JSON values"
	case s.tree.entries.length > maxEntries:
		limit.Limit, limit.Of = maxEntries, "entries"
	case len(s.tree.notes)+len(s.tree.dangling)+len(s.tree.relinks)+s.plan.size() > maxDamage:
		limit.Limit, limit.Of = maxDamage, "pieces of damage"
	default:
		return nil
	}
	return new(limit)
}

func (s *indexed) indexLine(l line) error {
	input := l.doc.Input()
	if l.number == 1 && bytes.HasPrefix(input[:l.end], []byte(wire.BOM)) {
		l = l.part(piece{len(wire.BOM), l.end})
	}
	text := input[l.start:l.end]
	if p := trim(text, piece{0, len(text)}); p.start == p.end {
		return nil
	}
	root, malformed := l.doc.Parse(l.start, l.end, guide)
	if malformed == nil {
		return s.indexRecord(l, root)
	}
	if l.doc.Full() {
		return nil // it may be sound, and pastLimit refuses it
	}
	s.plan.damage(l)
	pieces := salvage(text)
	if len(pieces) > maxDamage {
		return &codec.LimitError{Line: int(l.number), Limit: maxDamage, Of: "pieces of damage"}
	}
	if len(pieces) == 0 {
		s.tree.note(l.place(), "the line is NUL padding", "skip it")
	}
	for _, p := range pieces {
		part := l.part(p)
		root, malformed := l.doc.Parse(part.start, part.end, guide)
		if malformed != nil || !isEntry(input[part.start:part.end]) {
			s.lose(part, "the line is not valid JSON")
			continue
		}
		s.tree.note(part.place(), "a whole record shares its line with damage", "recover it")
		if err := s.indexRecord(part, root); err != nil {
			return err
		}
	}
	return nil
}

func (l line) part(p piece) line {
	l.start, l.end, l.offset = l.start+p.start, l.start+p.end, l.offset+int64(p.start)
	return l
}

func (l line) place() chain.Place {
	return chain.Place{Offset: l.offset, Line: l.number, Message: -1, Block: -1}
}

func (l line) extent() extent { return extent{l.offset, l.end - l.start} }

func (s *indexed) lose(l line, problem string) {
	var id, parent chain.Value
	for name, value := range span.Members(l.doc.Input()[l.start:l.end]) {
		switch {
		case name.Is("id"):
			id = value
		case name.Is("parentId"):
			parent = value
		}
	}
	s.tree.lose(id, parent)
	s.plan.lose(l)
	s.tree.note(l.place(), problem, "skip it")
}

func (s *indexed) indexRecord(l line, root driver.Node) error {
	doc := &l.doc.Doc
	e := entry{offset: l.offset, length: int32(l.end - l.start), line: l.number}
	if l.doc == &s.file.head {
		e.root = root
	}
	if s.tree.version == 0 {
		s.header = e
		s.plan.keep(l, 0)
		return s.indexHeader(l, root)
	}
	e.kind = kindNamed(doc.Word(root, "type"))
	if e.kind == branchSummaryEntry && doc.Member(root, "summary").Empty() {
		e.kind = silentEntry
	}
	if e.kind == unknownEntry && doc.Kind(doc.Get(root, "message")) == '{' {
		s.tree.note(l.place(), "the entry has a message, but its type is unknown", "skip it")
	}
	if e.kind == messageEntry {
		message := doc.Get(root, "message")
		role := doc.Value(doc.Get(message, "role"))
		if !role.IsString() || role.Blank() {
			s.lose(l, "the message has no role")
			return nil
		}
		if s.plan == nil && role.Is("toolResult") {
			s.results.Add(doc.Value(doc.Either(message, resultIDs...)), int(s.tree.entries.length))
		}
	}
	s.plan.keep(l, root)
	s.tree.add(e, doc, root)
	return nil
}

func kindNamed(name []byte) kind {
	switch string(name) {
	case "message":
		return messageEntry
	case "compaction":
		return compactionEntry
	case "branch_summary":
		return branchSummaryEntry
	case "custom_message":
		return customMessageEntry
	case "model_change":
		return modelEntry
	case "custom", "thinking_level_change", "session_info":
		return silentEntry
	case "label":
		return labelEntry
	case "leaf":
		return leafEntry
	}
	return unknownEntry
}

func (s *indexed) indexHeader(l line, root driver.Node) error {
	doc := l.doc
	if id := doc.Value(doc.Get(root, "id")); string(doc.Word(root, "type")) != "session" || !id.IsString() || id.Empty() {
		return s.noHeader(int(l.number))
	}
	version := 1
	if spelled := doc.Word(root, "version"); len(spelled) > 0 {
		version, _ = strconv.Atoi(string(spelled))
	}
	if version < 1 || version > latestVersion {
		return &codec.SyntaxError{
			Line: int(l.number), Offset: l.offset,
			Cause: fmt.Sprintf("the session's version is not one of 1 to %d", latestVersion),
		}
	}
	s.tree.version, s.tree.records = version, []int32{none}
	return nil
}

// noHeader names the likeliest reason for a file to lack its header.
func (s *indexed) noHeader(number int) error {
	start := bytes.TrimLeft(bytes.TrimPrefix(s.file.head.buf, []byte(wire.BOM)), spacing+"\n")
	cause := `no session header: the first record must have "type":"session" and an id`
	switch {
	case len(start) == 0:
		cause = "the file is empty"
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		cause = "the file is UTF-16: save it as UTF-8"
	case bytes.ContainsRune(start[:max(span.Prefix(start), 0)], '\n'):
		cause = "the file is pretty-printed, and a session has one record on each line: jq -c . restores that"
	}
	if len(s.tree.notes) > 0 {
		number = int(s.tree.notes[0].Line)
	}
	return &codec.SyntaxError{Line: number, Cause: cause}
}
