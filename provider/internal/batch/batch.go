// Package batch finds the requests in a batch, and replaces them with edited ones. It copies every other
// byte. A batch is either one JSON document (Anthropic) or a file of JSON lines (OpenAI).
package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// HeadSize is how many bytes from the start of an input [IsDocument] and [IsLines] should be given.
const HeadSize = 64 << 10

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
	Err        error
}

// Model returns the model that the request names.
func (e *Entry) Model() string {
	model, _ := member(e.Body, "model")
	return text(model.in(e.Body))
}

// An Edit returns the request that replaces an entry's, or nil. An error ends the run.
type Edit func(*Entry) ([]byte, error)

// IsDocument reports whether head starts a batch that is one document.
func IsDocument(head []byte) (found bool) {
	head = jsonstring.TrimBOM(head)
	list, _ := member(head, catalog.BatchList)
	entries := 0
	_, whole := walk(list.in(head), 0, '[', func(_ chain.Value, entry span) {
		entries++
		found = found || has(entry.in(list.in(head)), catalog.BatchID, catalog.BatchParams)
	})
	return found || whole && entries == 0
}

// IsLines reports whether head starts a batch that has an entry on each line. It checks several lines,
// because the first ones may be malformed.
func IsLines(head []byte) bool {
	const mostLines = 16
	looked := 0
	for line := range bytes.Lines(jsonstring.TrimBOM(head)) {
		isNested := looked > 0 && line[0] != '{'
		if !isNested && has(line, catalog.BatchID) && has(line, catalog.BatchBody, catalog.BatchURL) {
			return true
		}
		if skipSpace(line, 0) < len(line) {
			looked++
		}
		if looked == mostLines {
			break
		}
	}
	return false
}

// has reports whether an object has a member with one of the names.
func has(object []byte, names ...string) bool {
	for _, name := range names {
		if _, count := member(object, name); count > 0 {
			return true
		}
	}
	return false
}

// Document copies a batch that is one JSON document to w, with its entries edited. If the document is too
// malformed to split into entries, it returns an error before it edits or writes anything.
func Document(w io.Writer, src []byte, edit Edit) error {
	entries, err := entriesOf(src)
	if err != nil {
		return err
	}
	copied, grown, mostGrowth := 0, 0, limits.Growth+3*len(src)
	for index, at := range entries {
		entry := Entry{Index: index, Offset: int64(at.start)}
		body := entry.read(at.in(src), catalog.BatchParams)
		edited, err := edit(&entry)
		if err != nil {
			return err
		}
		if edited == nil {
			continue
		}
		if grown += len(edited) - len(entry.Body); grown > mostGrowth {
			return &codec.LimitError{Limit: mostGrowth, Of: "bytes of repairs"}
		}
		if err := write(w, src[copied:at.start+body.start], edited); err != nil {
			return err
		}
		copied = at.start + body.end
	}
	return write(w, src[copied:])
}

// entriesOf returns the span of each entry of a document.
func entriesOf(src []byte) (entries []span, _ error) {
	var list span
	lists, start := 0, len(src)-len(jsonstring.TrimBOM(src))
	end, whole := walk(src, skipSpace(src, start), '{', func(name chain.Value, at span) {
		if name.Is(catalog.BatchList) {
			list, lists = at, lists+1
		}
	})
	if end = skipSpace(src, end); whole && end == len(src) {
		if lists != 1 || src[list.start] != '[' {
			cause := fmt.Sprintf("a batch needs one list of %q", catalog.BatchList)
			return nil, &codec.SyntaxError{Offset: int64(list.start), Cause: cause}
		}
		end, whole = walk(src, list.start, '[', func(_ chain.Value, at span) {
			if len(entries) <= limits.BatchEntries {
				entries = append(entries, at)
			}
		})
		if len(entries) > limits.BatchEntries {
			return nil, &codec.LimitError{Limit: limits.BatchEntries, Of: "entries"}
		}
		if whole {
			return entries, nil
		}
	}
	if err := syntaxError(src[start:], int64(start)); err != nil { // encoding/json gives a more exact offset
		return nil, err
	}
	return nil, &codec.SyntaxError{Offset: int64(end), Cause: "a batch is a JSON object"}
}

// Lines copies a batch that has an entry on each line to w, with its entries edited. It holds
// one line at a time. A line that is longer than limit is a malformed entry.
func Lines(w io.Writer, r *bufio.Reader, limit int, edit Edit) error {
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
		isEntry, err := entry.editLine(w, line, limit, edit)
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
func (e *Entry) editLine(w io.Writer, line []byte, limit int, edit Edit) (isEntry bool, _ error) {
	record := jsonstring.TrimBOM(line) // files that were concatenated have a mark on later lines too
	start := len(line) - len(record)
	e.Offset += int64(start)
	var body span
	switch {
	case len(line) > limit:
		id, _ := member(record, catalog.BatchID)
		e.ID, e.Err = printable(text(id.in(record))), &codec.LimitError{Limit: limit}
	case skipSpace(record, 0) == len(record):
		return false, write(w, line)
	default:
		body = e.read(bytes.TrimRight(record, "\r\n"), catalog.BatchBody)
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
	return true, write(w, line[:start+body.start], edited, line[start+body.end:])
}

// read fills in e from the entry's JSON, and returns the span of the member named request.
func (e *Entry) read(record []byte, request string) (body span) {
	bodies := 0
	walk(record, skipSpace(record, 0), '{', func(name chain.Value, at span) {
		switch {
		case name.Is(catalog.BatchID):
			e.ID = printable(text(at.in(record)))
		case name.Is(catalog.BatchURL):
			e.URL = text(at.in(record))
		case name.Is(request):
			body, bodies = at, bodies+1
		}
	})
	if e.Err = syntaxError(record, e.Offset); e.Err != nil {
		return span{}
	}
	// An entry with two requests is rejected, because the rules would see only one of them.
	if bodies != 1 || record[body.start] != '{' {
		e.Err = &codec.SyntaxError{Offset: e.Offset, Cause: fmt.Sprintf("an entry needs one object named %q", request)}
		return span{}
	}
	e.Body, e.BodyOffset = body.in(record), e.Offset+int64(body.start)
	return body
}

func syntaxError(src []byte, offset int64) error {
	var malformed *json.SyntaxError
	if json.Valid(src) || !errors.As(json.Unmarshal(src, new(struct{})), &malformed) {
		return nil
	}
	return &codec.SyntaxError{Offset: offset + max(malformed.Offset-1, 0), Cause: "malformed JSON: " + malformed.Error()}
}

// text returns the text of a string, and "" for any other value.
func text(v chain.Value) (s string) {
	if v.IsString() {
		_ = json.Unmarshal(v, &s) // a malformed string has no text
	}
	return s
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
