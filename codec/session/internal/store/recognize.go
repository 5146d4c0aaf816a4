package store

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/span"
)

// Starts reports whether the first bytes of a file belong to one of the formats.
func Starts(formats []*Format, head []byte) bool {
	for line := range bytes.Lines(head) {
		if formatOfLine(formats, line) != nil {
			return true
		}
	}
	return formatOfDocument(formats, head) != nil || IsCompressed(head)
}

func formatOfLine(formats []*Format, line []byte) *Format {
	line = bytes.TrimLeft(line, spacing+"\x00")
	for _, f := range formats {
		if f.Claims != nil && f.Claims(line) {
			return f
		}
	}
	return nil
}

func formatOfDocument(formats []*Format, head []byte) *Format {
	for _, f := range formats {
		if f.ClaimsDocument != nil && f.ClaimsDocument(bytes.TrimSpace(head)) {
			return f
		}
	}
	return nil
}

// recognize sets x.Format. It first checks whether the file is a single document, and otherwise looks for the first
// line that a format claims. Earlier lines may be bookkeeping or damage.
func (x *Index) recognize(formats []*Format) error {
	if x.Format = formatOfDocument(formats, x.head.buf[x.BOM:]); x.Format != nil {
		x.IsDocument = true
		return nil
	}
	const mostLines = 10_000
	first := 0
	for l := range x.lines {
		if first == 0 && len(bytes.TrimSpace(l.text())) > 0 {
			first = int(l.number)
		}
		if x.Format = formatOfLine(formats, l.text()); x.Format != nil || l.number == mostLines {
			break
		}
	}
	if x.err != nil || x.Format != nil && x.layoutProblem() == "" {
		return x.err
	}
	var names []string
	for _, f := range formats {
		names = append(names, f.Name)
	}
	unknown := "no session header or known record: the formats read are those of " + strings.Join(names, ", ")
	return &codec.SyntaxError{Line: max(first, 1), Cause: cmp.Or(x.layoutProblem(), unknown)}
}

// layoutProblem describes a file that is empty, or that an editor has saved as UTF-16 or pretty-printed. For any other
// file it returns "".
func (x *Index) layoutProblem() string {
	switch start := bytes.TrimSpace(x.head.buf[x.BOM:]); {
	case len(start) == 0:
		return "the file is empty"
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return "the file is UTF-16: save it as UTF-8"
	case x.Format == nil && span.Prefix(start) == len(start) && bytes.Contains(start, []byte(`"role"`)):
		return "no session header or known record: the file seems to be a request, which turnwash fix repairs"
	case bytes.ContainsRune(start[:max(span.Prefix(start), 0)], '\n'):
		return "the file is pretty-printed, and a session has one record on each line: jq -c . restores that"
	}
	return ""
}
