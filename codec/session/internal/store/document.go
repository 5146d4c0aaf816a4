package store

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// readDocument makes the first pass over a file that is a single JSON object, which is its only record. The whole file
// becomes the head, since the history of such a format is held in memory anyway.
func (x *Index) readDocument() error {
	if x.size > codec.MaxBytes {
		return &codec.LimitError{Limit: codec.MaxBytes, Of: "bytes in one JSON document"}
	} else if x.size > headSize {
		x.head.buf = x.read(x.head.buf, 0, int(x.size))
	}
	x.head.Reset(x.head.buf)
	if x.err != nil {
		return x.err
	}
	l := line{doc: &x.head, start: x.BOM, end: len(x.head.buf), offset: int64(x.BOM), number: 1}
	root, malformed := x.head.Parse(l.start, l.end, guide)
	if malformed == nil {
		x.addRecord(l, root)
	}
	x.checkLimits(l)
	if malformed == nil || x.err != nil {
		return x.err
	}
	malformed.Cause = "the session is one JSON document, which is not valid JSON"
	if malformed.Offset >= x.size {
		malformed.Cause = "the session is one JSON document, which is cut off"
	}
	malformed.Line = 1 + bytes.Count(x.head.buf[:min(malformed.Offset, x.size)], []byte("\n"))
	return malformed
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
