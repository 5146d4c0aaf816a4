package store

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// MessagesKey is the member that lists the messages, in a session that is a single JSON document.
const MessagesKey = "messages"

// A documentReader makes the first pass over a file that is a single JSON object. Each element of the list of messages
// becomes a record, and so does each other member. After an error, its methods do nothing.
type documentReader struct {
	*Index
	ctx    context.Context
	offset int64
	number int32  // the line number at offset
	ahead  []byte // the bytes from offset on that have been read so far
	record Document
}

func (x *Index) readDocument(ctx context.Context) error {
	d := documentReader{Index: x, ctx: ctx, number: 1, ahead: x.head.buf}
	d.advance(x.BOM)
	d.list('{', '}', func() {
		key := chain.Value(d.value())
		if !key.IsString() {
			d.malformed()
		}
		name := key.String()
		d.advance(len(key))
		d.expect(':')
		if name == MessagesKey {
			d.list('[', ']', func() { d.add(name) })
		} else {
			d.add(name)
		}
	})
	if d.peek(); len(d.ahead) > 0 {
		d.malformed()
	}
	return d.err
}

// list reads a comma-separated list in brackets, and calls element to read each item.
func (d *documentReader) list(opener, closer byte, element func()) {
	d.expect(opener)
	for first := true; d.peek() != closer && d.err == nil; first = false {
		if !first {
			d.expect(',')
		}
		element()
	}
	d.expect(closer)
}

// add gives the next value to the dialect.
func (d *documentReader) add(key string) {
	value := d.value()
	if d.err != nil {
		return
	}
	d.record.Reset(value)
	l := line{doc: &d.record, end: len(value), offset: d.offset, number: d.number, key: key}
	if root, malformed := d.record.Parse(0, len(value), span.Guide{}); malformed == nil {
		_, err := d.addRecord(l, root)
		d.Fail(err)
	}
	d.Fail(d.pastLimit(l))
	d.Fail(d.ctx.Err())
	d.advance(len(value))
}

// value returns the next JSON value without advancing. The bytes are valid until the next read.
func (d *documentReader) value() []byte {
	for d.peek(); d.err == nil; {
		length := span.Prefix(d.ahead)
		// If the scan stopped this close to the end of the buffer, the rest of a number or an escape may follow.
		const margin = 8
		stop := max(length, ^length)
		switch {
		case stop > d.maxLine:
			d.Fail(&codec.LimitError{Line: int(d.number), Limit: d.maxLine})
		case stop+margin > len(d.ahead) && d.readMore():
		case length > 0:
			return d.ahead[:length]
		default:
			d.advance(min(stop, len(d.ahead)))
			d.malformed()
		}
	}
	return nil
}

// peek skips white space and returns the next byte, or zero at the end of the file.
func (d *documentReader) peek() byte {
	for d.err == nil {
		d.advance(len(d.ahead) - len(bytes.TrimLeft(d.ahead, spacing+"\n")))
		if len(d.ahead) > 0 {
			return d.ahead[0]
		}
		if !d.readMore() {
			break
		}
	}
	return 0
}

func (d *documentReader) expect(c byte) {
	if d.peek() == c {
		d.advance(1)
	} else {
		d.malformed()
	}
}

func (d *documentReader) advance(n int) {
	d.number += int32(bytes.Count(d.ahead[:n], []byte("\n")))
	d.offset, d.ahead = d.offset+int64(n), d.ahead[n:]
}

// readMore at least doubles the buffer d.ahead, and reports whether the file had more bytes.
func (d *documentReader) readMore() bool {
	left := d.size - d.offset
	if int64(len(d.ahead)) == left {
		return false
	}
	d.ahead = d.slice(d.offset, int(min(left, int64(max(2*len(d.ahead), windowSize)))))
	return true
}

func (d *documentReader) malformed() {
	cause := "the session is one JSON document, which is not valid JSON"
	if len(d.ahead) == 0 {
		cause = "the session is one JSON document, which is cut off"
	}
	d.Fail(&codec.SyntaxError{Line: int(d.number), Offset: d.offset, Cause: cause})
}

// WriteDocument writes a session as one JSON document, indented as JavaScript does it.
func WriteDocument(w io.Writer, members []Member, messages []rawjson.Object) error {
	out := bufio.NewWriter(w) // Flush returns the first error of any write
	indented := func(v chain.Value, prefix string) []byte {
		var text bytes.Buffer
		if json.Indent(&text, v, prefix, "  ") != nil {
			return v
		}
		return text.Bytes()
	}
	fmt.Fprint(out, "{")
	for _, m := range members {
		fmt.Fprintf(out, "\n  %s: %s,", []byte(chain.Quote(m.Name)), indented(m.Value, "  "))
	}
	fmt.Fprintf(out, "\n  %q: [", MessagesKey)
	separator := ""
	for _, m := range messages {
		fmt.Fprintf(out, "%s\n    %s", separator, indented(m.JSON, "    "))
		separator = ","
	}
	fmt.Fprint(out, "\n  ]\n}\n")
	return out.Flush()
}

// A Member is a top-level member of a session that is one document, other than its list of messages.
type Member struct {
	Name  string
	Value chain.Value
}

// Part returns an entry for a value nested in the record, so that the value can be read again on its own.
func (r *Record) Part(n driver.Node) Entry {
	start, end := r.Span(n)
	return Entry{offset: r.line.offset + int64(start-r.line.start), length: int32(end - start), line: r.line.number}
}

// Key returns the top-level member that the record came from, if the file is a single document, and otherwise "".
func (r *Record) Key() string { return r.line.key }
