package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/internal/span"
)

// An Index is a file and what the first pass has found in it.
type Index struct {
	file
	Entries Entries
	links
	damage
	Format  *Format
	Dialect Dialect
	// IsDocument is set if the file is a single JSON document instead of JSON lines.
	IsDocument bool
	// Header is the first valid line. It is not set if the file is a single document.
	Header Entry
	cursor cursor
	// Notes say what could not be read.
	Notes []chain.Change
	// Remarks lists the record types that the dialect skipped because it does not know them.
	Remarks []Remark
	// Builder and Results are for the dialect's use.
	Builder Builder
	Results wire.Results
	// Path is the file's path, if it is known.
	Path string
	// Unsealed is set before Read to pass over encrypted summaries, so that the history has what they replaced. Verbatim
	// keeps the blocks that only the agent's own API knows, instead of showing them as text.
	Unsealed, Verbatim bool
	// Repair is set before Read to repair the file, and is otherwise nil.
	Repair *Fillers
}

// Fillers are the texts that a repair gives to an assistant turn that failed and to a user turn that is blank.
type Fillers struct{ FailedTurn, BlankTurn string }

// A Remark points out something in a file that is worth knowing, but is not a fault and causes no change. It never
// quotes the conversation.
type Remark struct {
	Text string `json:"text"`
	chain.Place
}

// String gives the remark on one line.
func (r Remark) String() string { return fmt.Sprintf("%v: remark: %s", r.Place, r.Text) }

// Unreadable is the rule name in reports of damaged lines.
const Unreadable = "unreadable-lines"

// These limits bound the memory that an index takes. They are far above what an agent or a crash produces.
const maxEntries, maxDamage = 10_000_000, 100_000

// Read makes the first pass: it detects which of the formats the file has, and indexes its records.
func (x *Index) Read(ctx context.Context, r *io.SectionReader, maxLine int, formats []*Format) error {
	x.open(r, r.Size(), maxLine)
	if err := x.recognize(formats); err != nil {
		return err
	}
	if x.Repair != nil && x.Format.Unrepairable != "" {
		return errors.New(x.Format.Unrepairable)
	}
	x.substitutes, x.patches = make(map[uint64]int32), make(map[int64][]patch)
	x.Entries.Add(Entry{}) // reserves the number None
	x.Dialect = x.Format.New(x)
	if x.IsDocument {
		x.Fail(x.readDocument())
	} else {
		x.readLines(ctx)
	}
	if x.err == nil {
		x.Dialect.Finish()
	}
	return x.err
}

func (x *Index) readLines(ctx context.Context) {
	const checkInterval = 256 // how many lines pass between checks for cancellation

	if x.BOM > 0 { // the agents' own loaders cannot parse one
		x.report(line{number: 1}.place(), "byte-order-mark", chain.Dropped,
			"the file starts with a byte order mark; remove it")
	}
	for l := range x.lines {
		x.addLine(l)
		x.checkLimits(l)
		if l.number%checkInterval == 0 {
			x.Fail(ctx.Err())
		}
	}
}

// EndRun forgets the documents that a run of rules has edited or still holds.
func (x *Index) EndRun() { x.isHeadEdited, x.Verbatim, x.held, x.cursor = true, false, 0, cursor{} }

// Reset empties x but keeps its buffers, and reports whether they are small enough to reuse.
func (x *Index) Reset() bool {
	const maxPooledEntries = 1 << 16
	small := x.Entries.length <= maxPooledEntries &&
		cap(x.window) <= headSize && cap(x.head.buf) <= 2*headSize && x.head.Size() <= 4*headSize
	*x = Index{file: file{head: x.head, window: x.window}, Entries: Entries{pages: x.Entries.pages}}
	return small
}

// Stored returns an entry's record, which stays valid while the file is open.
func (x *Index) Stored(entry int32) rawjson.Object {
	e := x.Entries.At(entry)
	if end := e.offset + int64(e.length); end <= int64(len(x.head.buf)) {
		return rawjson.Split(bytes.Trim(x.head.buf[e.offset:end:end], spacing))
	}
	data := slices.Clip(bytes.Trim(x.read(nil, e.offset, int(e.length)), spacing))
	if span.Prefix(data) != len(data) {
		x.Fail(ErrChanged)
		return rawjson.Object{}
	}
	return rawjson.Split(data)
}

// idOf returns the id in an entry's record, or null if it has none.
func (x *Index) idOf(entry int32) chain.Value {
	if id := x.Seek(entry).Get(x.Format.ID); id != nil {
		return bytes.Clone(id)
	}
	return chain.Value("null")
}

func (x *Index) checkLimits(l line) {
	switch {
	case l.doc.Full():
		x.Fail(&codec.LimitError{Line: int(l.number), Limit: limits.Values, Of: "JSON values"})
	case x.Entries.length > maxEntries:
		x.Fail(&codec.LimitError{Line: int(l.number), Limit: maxEntries, Of: "entries"})
	case max(len(x.Notes), len(x.Repairs))+len(x.dangling) > maxDamage:
		x.Fail(&codec.LimitError{Line: int(l.number), Limit: maxDamage, Of: "pieces of damage"})
	}
}

// addLine indexes one line. If the line is not valid JSON, addLine salvages the whole records that it contains.
func (x *Index) addLine(l line) {
	text := l.text()
	if len(bytes.TrimLeft(text, spacing)) == 0 {
		return
	}
	root, malformed := l.doc.Parse(l.start, l.end, guide)
	// If the line has too many values to tell whether it is valid, checkLimits refuses it.
	if l.doc.Full() || malformed == nil && x.addRecord(l, root) {
		return
	}
	x.damaged = append(x.damaged, damagedLine{extent: l.extent()})
	x.report(l.place(), Unreadable, chain.Dropped,
		"the line is not one valid record; move what is damaged to the .dropped file")
	if malformed == nil {
		return
	}
	pieces := salvage(text, x.Format.IsRecord)
	if len(pieces) > maxDamage {
		x.Fail(&codec.LimitError{Line: int(l.number), Limit: maxDamage, Of: "pieces of damage"})
		return
	} else if len(pieces) == 0 {
		x.Note(l.place(), "the line is NUL padding", "skip it")
	}
	for _, p := range pieces {
		part := l.part(p)
		root, malformed := l.doc.Parse(part.start, part.end, guide)
		if malformed != nil || !x.Format.IsRecord(part.text()) {
			x.lose(part, "the line is not valid JSON")
			continue
		}
		x.Note(part.place(), "a whole record shares its line with damage", "recover it")
		if d := &x.damaged[len(x.damaged)-1]; x.addRecord(part, root) {
			d.records = append(d.records, part.extent())
			x.report(part.place(), Unreadable, chain.Moved,
				"a whole record shares its line with damage; give it a line of its own")
		}
	}
}

func (x *Index) addRecord(l line, root driver.Node) (isKept bool) {
	entry := Entry{offset: l.offset, length: int32(l.end - l.start), line: l.number}
	r := Record{Object: rawjson.At(&l.doc.Doc, root), Entry: entry, line: l}
	if l.doc == &x.head {
		r.Entry.root = root
	}
	if x.Header.line == 0 && !x.IsDocument {
		x.Header = r.Entry
	}
	problem := x.Dialect.Add(r)
	if problem != "" {
		x.lose(l, problem)
	}
	return problem == ""
}

func (x *Index) lose(l line, problem string) {
	x.Dialect.Lose(l.text())
	x.Note(l.place(), problem, "skip it")
}

// Note reports damage at a position in the file.
func (x *Index) Note(place chain.Place, problem, fix string) {
	note := chain.Change{Rule: Unreadable, Action: chain.Dropped, Problem: problem, Fix: fix, Place: place}
	x.Notes = append(x.Notes, note)
}

const typeName = lazyregexp.Regexp(`^[\w.-]{1,40}$`)

// NoteUnknown notes the first record of each type that the dialect does not know.
func (x *Index) NoteUnknown(r *Record, kind []byte) {
	const most = 32
	if !typeName.Match(kind) {
		kind = []byte("?") // an odd type might be text of the conversation, which reports never quote
	}
	text := `the record's type "` + string(kind) + `" is unknown, so all records of that type are passed over`
	if len(x.Remarks) < most && !slices.ContainsFunc(x.Remarks, func(r Remark) bool { return r.Text == text }) {
		x.Remarks = append(x.Remarks, Remark{text, r.Entry.Place()})
	}
}
