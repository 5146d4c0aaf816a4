// Package batch finds the requests in a batch, and replaces them with edited ones. It copies every other
// byte. A batch is either one JSON document (Anthropic) or a file of JSON lines (OpenAI).
package batch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/internal/span"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// An Entry is one request of a batch. Offsets count from the start of the input.
type Entry struct {
	Index  int
	Line   int // counts from 1; it is 0 if the batch is one document
	Offset int64
	ID     string // the custom_id, shortened and made printable
	URL    string
	// Body is the request. It is valid only during the call to the Edit. It is nil if the entry is
	// malformed, and then Err says why.
	Body       []byte
	BodyOffset int64
	Model      string // that the request names
	Err        error
}

// An Edit returns the request that replaces an entry's, or nil. An error ends the run.
type Edit func(*Entry) ([]byte, error)

// Copy copies a batch of either form from r to w, with its entries edited. The limit is on the bytes of a
// document, or of a line.
func Copy(w io.Writer, r io.Reader, limit int, edit Edit) error {
	in, out := bufio.NewReaderSize(r, headSize), bufio.NewWriterSize(w, headSize)
	head, err := in.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case !isDocument(head):
		err = lines(out, in, limit, edit)
	default:
		var body []byte
		if body, err = io.ReadAll(io.LimitReader(in, int64(limit)+1)); len(body) > limit {
			err = &codec.LimitError{Limit: limit}
		} else if err == nil {
			err = Document(out, body, edit)
		}
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// guide makes the scanner index the entries, and pass over their requests, so that a malformed request does not
// hide the others.
var guide = span.Guide{Descend: func(name []byte, _ int) bool { return string(name) == catalog.BatchList }}

// Document copies a batch that is one JSON document to w, with its entries edited. If the document is too
// malformed to split into entries, it returns an error before it edits or writes anything.
func Document(w io.Writer, src []byte, edit Edit) error {
	var doc span.Doc
	doc.Reset(src)
	root, malformed := doc.Parse(len(src)-len(jsonstring.TrimBOM(src)), len(src), guide)
	tooMany := &codec.LimitError{Limit: limits.BatchEntries, Of: "entries"}
	switch {
	case doc.Full():
		return tooMany
	case malformed != nil:
		return malformed
	}
	list := only(&doc, root, catalog.BatchList)
	if doc.Kind(list) != '[' {
		return &codec.SyntaxError{Cause: fmt.Sprintf("a batch needs one list of %q", catalog.BatchList)}
	}
	entries := slices.Collect(doc.Items(list))
	if len(entries) > limits.BatchEntries {
		return tooMany
	}
	copied, grown, mostGrowth := 0, 0, limits.Growth+3*len(src)
	for index, n := range entries {
		start, _ := doc.Span(n)
		e := Entry{Index: index, Offset: int64(start)}
		start, end := e.read(&doc, n, catalog.BatchParams, 0)
		edited, err := edit(&e)
		if err != nil {
			return err
		}
		if edited == nil {
			continue
		}
		if grown += len(edited) - len(e.Body); grown > mostGrowth {
			return &codec.LimitError{Limit: mostGrowth, Of: "bytes of repairs"}
		}
		if err := write(w, src[copied:start], edited); err != nil {
			return err
		}
		copied = end
	}
	return write(w, src[copied:])
}

// lines copies a batch that has an entry on each line to w, with its entries edited. It holds
// one line at a time. A line that is longer than limit is a malformed entry.
func lines(w io.Writer, r *bufio.Reader, limit int, edit Edit) error {
	var doc span.Doc
	var line []byte
	var offset int64
	for number, index := 1, 0; ; number++ {
		line = line[:0]
		readErr := bufio.ErrBufferFull
		for errors.Is(readErr, bufio.ErrBufferFull) && len(line) <= limit {
			var piece []byte
			piece, readErr = r.ReadSlice('\n')
			line = append(line, piece...)
		}
		if readErr != nil && !errors.Is(readErr, io.EOF) && !errors.Is(readErr, bufio.ErrBufferFull) {
			return readErr
		}
		entry := Entry{Index: index, Line: number, Offset: offset}
		isEntry, err := entry.editLine(w, &doc, line, limit, edit)
		if isEntry {
			index++
		}
		for offset += int64(len(line)); err == nil && errors.Is(readErr, bufio.ErrBufferFull); {
			var piece []byte
			piece, readErr = r.ReadSlice('\n')
			offset, err = offset+int64(len(piece)), write(w, piece)
		}
		switch {
		case err != nil, errors.Is(readErr, io.EOF):
			return err
		case readErr != nil:
			return readErr
		}
	}
}

// editLine writes one line, and reports whether it is more than white space.
func (e *Entry) editLine(w io.Writer, doc *span.Doc, line []byte, limit int, edit Edit) (isEntry bool, _ error) {
	record := jsonstring.TrimBOM(line) // files that were concatenated have a mark on later lines too
	if len(line) <= limit && len(bytes.TrimSpace(record)) == 0 {
		return false, write(w, line)
	}
	base, start, end := e.Offset, 0, 0
	e.Offset += int64(len(line) - len(record))
	doc.Reset(line)
	if len(line) > limit {
		e.Err = &codec.LimitError{Limit: limit}
	} else if root, malformed := doc.Parse(len(line)-len(record), len(bytes.TrimRight(line, "\r\n")), guide); root == 0 {
		e.Err = &codec.SyntaxError{Offset: base + malformed.Offset, Cause: malformed.Cause}
	} else {
		start, end = e.read(doc, root, catalog.BatchBody, base)
	}
	if d := decoderOf(record); e.Err != nil && seek(d, catalog.BatchID) {
		_ = d.Decode(&e.ID) // an id that cannot be read stays empty
		e.ID = printable(e.ID)
	}
	edited, err := edit(e)
	switch {
	case err != nil:
		return true, err
	case edited == nil:
		return true, write(w, line)
	case bytes.IndexByte(edited, '\n') >= 0: // a caller's rule wrote indented JSON
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte(" "))
	}
	return true, write(w, line[:start], edited, line[end:])
}

// read fills in e from the entry at n, and returns the span of the member named request. The document starts at
// the offset base of the input.
func (e *Entry) read(doc *span.Doc, n driver.Node, request string, base int64) (start, end int) {
	text := func(n driver.Node, name string) string {
		if v := doc.Member(n, name); v.IsString() {
			return v.String()
		}
		return ""
	}
	e.ID, e.URL = printable(text(n, catalog.BatchID)), text(n, catalog.BatchURL)
	start, _ = doc.Span(n)
	if malformed := span.Check(doc.Input(), start); malformed != nil {
		e.Err = &codec.SyntaxError{Offset: base + malformed.Offset, Cause: malformed.Cause}
		return 0, 0
	}
	body := only(doc, n, request)
	if doc.Kind(body) != '{' {
		e.Err = &codec.SyntaxError{Offset: e.Offset, Cause: fmt.Sprintf("an entry needs one object named %q", request)}
		return 0, 0
	}
	start, end = doc.Span(body)
	e.Body, e.BodyOffset, e.Model = doc.Value(body), base+int64(start), text(body, "model")
	return start, end
}

// only returns the member of an object with this name. It returns zero if there are several, because the rules
// would see only one of them.
func only(doc *span.Doc, object driver.Node, name string) driver.Node {
	last := doc.Get(object, name)
	if last == 0 {
		return 0
	}
	for other, n := range doc.AllMembers(object) {
		if n != last && string(other) == name {
			return 0
		}
	}
	return last
}

// printable cuts an id short, and replaces the characters that could drive a terminal.
func printable(id string) string {
	const longest = 128
	if len(id) > longest {
		id = strings.ToValidUTF8(id[:longest], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '\ufffd'
	}, id)
}

func write(w io.Writer, pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
