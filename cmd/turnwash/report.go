package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// A printer prints the changes to one input as they are made, so that they need not all fit in memory.
// It prints a line for each change, or one line of JSON for them all.
type printer struct {
	tally
	out         *bufio.Writer
	name, place string // the file, and where the input is in it
	asJSON      bool
	labelled    bool                 // each line ends in [fault] or [tidying]
	entry       *provider.BatchEntry // nil unless the input is one entry of a batch
	pending     []chain.Change
}

func newPrinter(w io.Writer, name string, asJSON bool, entry *provider.BatchEntry) *printer {
	p := &printer{out: bufio.NewWriter(w), name: name, place: name, asJSON: asJSON, labelled: true, entry: entry}
	if entry != nil {
		p.place = withLine(name, entry.Line)
	}
	if asJSON {
		fmt.Fprintf(p.out, `{"file":%s,"changes":[`, marshal(p.place))
	}
	return p
}

// withLine returns a name such as "requests.jsonl:3", or only the file's name if line is 0.
func withLine(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

func (p *printer) add(c chain.Change) {
	const mostPending = 1 << 14
	switch p.tally.add(c); {
	case p.asJSON && p.total == 1:
		fmt.Fprintf(p.out, "%s", marshal(c))
	case p.asJSON:
		fmt.Fprintf(p.out, ",%s", marshal(c))
	default:
		if p.pending = append(p.pending, c); len(p.pending) == mostPending {
			_ = p.flush() // the writer keeps its error for the last flush
		}
	}
}

// flush prints the pending changes, sorted by their offsets in the input.
func (p *printer) flush() error {
	slices.SortStableFunc(p.pending, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	place := oneLine(p.place)
	for _, c := range slices.Compact(p.pending) {
		switch {
		case !p.labelled:
			fmt.Fprintf(p.out, "%s: %v\n", place, c)
		case c.Fault:
			fmt.Fprintf(p.out, "%s: %v [%s]\n", place, c, foundFault)
		default:
			fmt.Fprintf(p.out, "%s: %v [%s]\n", place, c, foundTidying)
		}
	}
	p.pending = p.pending[:0]
	return p.out.Flush()
}

// An ending is what follows the changes in a line of JSON.
type ending struct {
	Target         provider.Target       `json:"target"`
	Found          string                `json:"found,omitempty"`
	OverLimit      int                   `json:"overLimit,omitempty"`
	Remarks        []session.Remark      `json:"remarks,omitempty"`
	Entry          *provider.BatchEntry  `json:"entry,omitempty"`
	SkippedEntries []provider.BatchEntry `json:"skippedEntries,omitempty"`
	Error          string                `json:"error,omitempty"`
}

// end finishes the output. It must be called even if the run failed.
func (p *printer) end(r provider.Report, failure error) error {
	e, subject := ending{r.Target, p.found(r), r.OverLimit, r.Remarks, p.entry, r.SkippedEntries, ""}, "request"
	if failure != nil {
		e.Found, e.Error = "", failure.Error()
	}
	if p.entry != nil {
		subject = p.entry.String()
	}
	if _ = p.flush(); p.asJSON {
		fmt.Fprintf(p.out, "],%s\n", marshal(e)[1:])
	} else if r.OverLimit > 0 {
		fmt.Fprintf(p.out, "%s: %s: request-size: %s [%s]\n", oneLine(p.name), subject, overLimit(r), foundFault)
	}
	return p.out.Flush()
}

// jsonValue lists the types that the commands print as JSON. Marshalling them cannot fail.
type jsonValue interface {
	string | chain.Change | ending | provider.Explanation | provider.Lesson | finding | healing
}

// marshal returns JSON that is safe to show on a terminal.
func marshal[T jsonValue](v T) []byte {
	data, _ := json.Marshal(v)
	return escapeControls(data)
}

func printJSON[T jsonValue](w io.Writer, v T) error {
	_, err := fmt.Fprintf(w, "%s\n", marshal(v))
	return err
}
