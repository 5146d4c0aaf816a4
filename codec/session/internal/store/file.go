package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/internal/span"
)

const (
	// headSize is the size of the head: the start of a file, which stays parsed in memory between the two passes. An
	// ordinary session fits in it, and so is scanned only once.
	headSize = 4 << 20
	// windowSize is how many bytes are read at a time beyond the head.
	windowSize = 256 << 10
	// maxHeldSize is how much memory the turns that rules hold may take. Beyond it, unedited turns release their bytes
	// and are read again when they are needed.
	maxHeldSize = 8 << 20
)

var guide = span.Guide{Strict: true, Descend: func(name []byte, _ int) bool {
	return string(name) == "message" || string(name) == "content"
}}

// ErrChanged says that a file was written to while it was being read. Package session exports it.
var ErrChanged = errors.New("the file changed while it was being read: stop what writes to it, and try again")

// A Document holds one parsed record, or all the records of the file's head.
type Document struct {
	span.Doc
	buf []byte
}

// cost is how much a document counts towards maxHeldSize: the size of its record, plus an estimate for its nodes and
// its turn.
func (d *Document) cost() int { return len(d.buf) + 2048 }

// A file reads records by offset. It keeps the head in memory, and reads the rest through a moving window.
//
// A read that fails gives empty data, and sets the error that Err returns. So callers check once, after many reads.
type file struct {
	r       io.ReaderAt
	size    int64
	maxLine int
	err     error
	// BOM is the length of the byte order mark that the file starts with, which is part of no line.
	BOM int

	head Document
	// isHeadEdited is set once rules have run, after which the head's records are parsed anew.
	isHeadEdited bool
	window       []byte
	windowAt     int64
	free         []*Document
	held         int
}

// open starts on a file, and reads its head.
func (f *file) open(r io.ReaderAt, size int64, maxLine int) {
	*f = file{r: r, size: size, maxLine: maxLine, head: f.head, window: f.window[:0]}
	f.head.buf = f.read(f.head.buf, 0, int(min(size, headSize)))
	f.BOM = len(f.head.buf) - len(jsonstring.TrimBOM(f.head.buf))
}

// Err returns the first error in reading or copying the file. After one, results may lack records.
func (f *file) Err() error { return f.err }

// Fail makes Err return err, unless err is nil or there was an earlier error.
func (f *file) Fail(err error) { f.err = cmp.Or(f.err, err) }

// read fills buf with length bytes at offset.
func (f *file) read(buf []byte, offset int64, length int) []byte {
	buf = slices.Grow(buf[:0], length)[:length]
	switch n, err := f.r.ReadAt(buf, offset); {
	case n == length:
		return buf
	case errors.Is(err, io.EOF):
		f.Fail(ErrChanged)
	default:
		f.Fail(fmt.Errorf("byte %d: %w", offset+int64(n), err))
	}
	return buf[:0]
}

// slice returns a range of the file. The bytes are valid until the next call.
func (f *file) slice(offset int64, length int) []byte {
	if f.err == nil && (offset < f.windowAt || offset+int64(length) > f.windowAt+int64(len(f.window))) {
		f.windowAt = offset
		f.window = f.read(f.window, offset, int(min(int64(max(length, windowSize)), f.size-offset)))
	}
	if f.err != nil {
		return nil
	}
	return f.window[offset-f.windowAt:][:length]
}

// A line is a line of the file without its line feed.
type line struct {
	doc        *Document // the document whose input contains the line
	start, end int       // the line's range in doc's input
	offset     int64     // where the line starts in the file
	number     int32
}

func (l line) text() []byte { return l.doc.Input()[l.start:l.end] }

func (l line) part(p piece) line {
	l.start, l.end, l.offset = l.start+p.start, l.start+p.end, l.offset+int64(p.start)
	return l
}

func (l line) place() chain.Place {
	return chain.Place{Offset: l.offset, Line: l.number, Message: -1, Block: -1}
}

func (l line) extent() extent { return extent{l.offset, l.end - l.start} }

// lines iterates over the lines, until there is an error. The bytes of a line beyond the head are valid only until the
// next line.
func (f *file) lines(yield func(line) bool) {
	f.head.Reset(f.head.buf)
	var rest Document
	l := line{doc: &f.head, start: f.BOM, offset: int64(f.BOM)}
	for data := f.head.buf; f.err == nil; {
		atEnd, from := l.offset+int64(len(data)-l.start) == f.size, l.offset
		for ; l.start < len(data); l.start = l.end + 1 {
			text, _, isEnded := bytes.Cut(data[l.start:], []byte("\n"))
			if len(text) > f.maxLine {
				f.Fail(&codec.LimitError{Line: int(l.number) + 1, Limit: f.maxLine})
				return
			} else if !isEnded && !atEnd {
				break
			}
			if l.doc == &rest {
				rest.Reset(data)
			}
			l.end, l.number = l.start+len(text), l.number+1
			if !yield(l) || f.err != nil {
				return
			}
			l.offset += int64(len(text)) + 1
		}
		if atEnd {
			return
		}
		want := windowSize
		if l.offset == from {
			want = min(4*len(data), f.maxLine+1) // one line is longer than the window
		}
		data, l.doc, l.start = f.slice(l.offset, int(min(int64(want), f.size-l.offset))), &rest, 0
	}
}

// Load returns the parsed record of an entry. The zero Entry, and a record that cannot be read, give an empty object.
// The caller releases the document.
func (f *file) Load(e *Entry) (*Document, driver.Node) {
	if e.root != 0 && !f.isHeadEdited {
		return &f.head, e.root
	}
	if e.length > 0 {
		doc, root, err := f.parse(f.slice(e.offset, int(e.length)))
		if err == nil {
			return doc, root
		}
		f.Fail(err)
	}
	doc := f.NewDocument(nil)
	return doc, doc.Literal("{}")
}

// parse copies and parses data. The data was valid JSON in the first pass, so a syntax error means that the file has
// changed.
func (f *file) parse(data []byte) (*Document, driver.Node, error) {
	doc := f.NewDocument(data)
	root, malformed := doc.Parse(0, len(data), span.Guide{Descend: guide.Descend})
	switch {
	case doc.Full():
		return nil, 0, &codec.LimitError{Limit: limits.Values, Of: "JSON values in one message"}
	case malformed != nil:
		return nil, 0, ErrChanged
	}
	return doc, root, nil
}

// Crowded reports whether the documents that have not been released take more than maxHeldSize.
func (f *file) Crowded() bool { return f.held > maxHeldSize }

// NewDocument returns a document with a copy of the record, which is not parsed yet.
func (f *file) NewDocument(record []byte) *Document {
	var doc *Document
	if last := len(f.free) - 1; last >= 0 {
		doc, f.free = f.free[last], f.free[:last]
	} else {
		doc = new(Document)
	}
	doc.buf = append(doc.buf[:0], record...)
	doc.Reset(doc.buf)
	f.held += doc.cost()
	return doc
}

// Release says that a document is no longer used.
func (f *file) Release(doc *Document) {
	if doc == &f.head {
		return
	}
	const maxFree = 32
	f.held -= doc.cost()
	if len(f.free) < maxFree && cap(doc.buf)+doc.Size() <= windowSize {
		f.free = append(f.free, doc)
	}
}
