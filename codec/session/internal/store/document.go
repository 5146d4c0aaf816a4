package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/driver"
)

// readDocument makes the first pass over a file that is a single JSON object, which is its only record. The whole file
// becomes the head, since the history of such a format is held in memory anyway.
func (x *Index) readDocument(context.Context) error {
	if x.size > codec.MaxBytes {
		return &codec.LimitError{Limit: codec.MaxBytes, Of: "bytes in one JSON document"}
	} else if x.size > headSize {
		x.head.buf = x.read(x.head.buf, 0, int(x.size))
	}
	x.head.Reset(x.head.buf)
	l := line{doc: &x.head, start: x.BOM, end: len(x.head.buf), offset: int64(x.BOM), number: 1}
	if x.err != nil {
		return x.err
	}
	root, malformed := x.head.Parse(l.start, l.end, guide)
	if x.head.Full() {
		return x.pastLimit(l)
	} else if malformed == nil {
		_, err := x.addRecord(l, root)
		return cmp.Or(err, x.pastLimit(l))
	}
	malformed.Cause = "the session is one JSON document, which is not valid JSON"
	if malformed.Offset >= x.size {
		malformed.Cause = "the session is one JSON document, which is cut off"
	}
	malformed.Line = 1 + bytes.Count(x.head.buf[:min(malformed.Offset, x.size)], []byte("\n"))
	return malformed
}

// Part returns a value nested in the record as a record of its own. The parts of a document must be taken in order.
func (r *Record) Part(n driver.Node) *Record {
	start, end := r.Span(n)
	if r.counted = max(r.counted, r.line.start); start > r.counted {
		r.line.number += int32(bytes.Count(r.Input()[r.counted:start], []byte("\n")))
		r.counted = start
	}
	offset := r.line.offset + int64(start-r.line.start)
	return &Record{Doc: r.Doc, Root: n, Entry: Entry{offset: offset, length: int32(end - start), line: r.line.number}}
}

// WriteDocument writes a session as one JSON document with these messages, indented as JavaScript does it.
func WriteDocument(w io.Writer, document rawjson.Object, messages []rawjson.Object) error {
	var text bytes.Buffer
	if err := json.Indent(&text, document.With("messages", rawjson.Array(messages)).JSON, "", "  "); err != nil {
		return err
	}
	_, err := w.Write(append(text.Bytes(), '\n'))
	return err
}
