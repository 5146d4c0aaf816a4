package store

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/span"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

// Claimant returns the format that claims a line, or nil.
func Claimant(formats []*Format, text []byte) *Format {
	text = bytes.TrimLeft(bytes.TrimPrefix(text, []byte(wire.BOM)), spacing+"\x00")
	for _, f := range formats {
		if f.Claims != nil && f.Claims(text) {
			return f
		}
	}
	return nil
}

var errDecided = errors.New("decided")

// recognize goes by the start of a whole document, or else by the first line that a format
// claims. Those before it may be bookkeeping or damage.
func (x *Index) recognize(formats []*Format) error {
	if err := x.readHead(); err != nil {
		return err
	}
	if x.Format = DocumentClaimant(formats, x.head.buf); x.Format != nil {
		x.Whole = true
		return nil
	}
	const mostLines = 10_000
	first := 0
	err := x.eachLine(func(l line) error {
		text := l.doc.Input()[l.start:l.end]
		if first == 0 && len(bytes.TrimSpace(bytes.TrimPrefix(text, []byte(wire.BOM)))) > 0 {
			first = int(l.number)
		}
		x.Format = Claimant(formats, text)
		if x.Format != nil || l.number == mostLines {
			return errDecided
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, errDecided):
		return err
	case x.Format != nil && x.howSaved() == "":
		return nil
	}
	var names []string
	for _, f := range formats {
		names = append(names, f.Name)
	}
	return &codec.SyntaxError{Line: max(first, 1), Cause: cmp.Or(x.howSaved(), "no session header or known record: the formats read are those of "+strings.Join(names, ", "))}
}

// howSaved names what an editor has done to the file, or returns "".
func (x *Index) howSaved() string {
	switch start := bytes.TrimLeft(bytes.TrimPrefix(x.head.buf, []byte(wire.BOM)), spacing+"\n"); {
	case len(start) == 0:
		return "the file is empty"
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return "the file is UTF-16: save it as UTF-8"
	case bytes.ContainsRune(start[:max(span.Prefix(start), 0)], '\n'):
		return "the file is pretty-printed, and a session has one record on each line: jq -c . restores that"
	}
	return ""
}
