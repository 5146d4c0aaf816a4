package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// A reportPrinter prints the changes to one input as they are made, so that they need not all fit in memory.
type reportPrinter interface {
	add(chain.Change)
	// end finishes the output. It must be called even if the run failed.
	end(report provider.Report, failure error) error
}

// A textReport prints a line for each change.
type textReport struct {
	out      io.Writer
	name     string
	subject  string // starts the line that says that a request is too large
	labelled bool   // each line ends in [fault] or [tidying]
	pending  []chain.Change
	err      error
}

func (r *textReport) add(c chain.Change) {
	const mostPending = 1 << 14
	r.pending = append(r.pending, c)
	if len(r.pending) == mostPending {
		r.flush()
	}
}

// flush prints the pending changes, sorted by their offsets in the input.
func (r *textReport) flush() {
	slices.SortStableFunc(r.pending, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	out, name := bufio.NewWriter(r.out), oneLine(r.name)
	for _, c := range slices.Compact(r.pending) {
		switch {
		case !r.labelled:
			fmt.Fprintf(out, "%s: %v\n", name, c)
		case c.Fault:
			fmt.Fprintf(out, "%s: %v [%s]\n", name, c, foundFault)
		default:
			fmt.Fprintf(out, "%s: %v [%s]\n", name, c, foundTidying)
		}
	}
	r.pending, r.err = r.pending[:0], cmp.Or(r.err, out.Flush())
}

func (r *textReport) end(report provider.Report, _ error) error {
	if len(r.pending) > 0 {
		r.flush()
	}
	if report.OverLimit > 0 {
		fmt.Fprintf(r.out, "%s: request-size: %s [%s]\n", r.subject, overLimit(report), foundFault)
	}
	return r.err
}

// A jsonReport prints one line of JSON.
type jsonReport struct {
	out     *bufio.Writer
	changes *tally
	entry   *provider.BatchEntry // nil unless the report is about one entry of a batch
}

func newJSONReport(w io.Writer, name string) *jsonReport {
	r := &jsonReport{out: bufio.NewWriter(w), changes: newTally()}
	fmt.Fprintf(r.out, `{"file":%s,"changes":[`, marshal(name))
	return r
}

func (r *jsonReport) add(c chain.Change) {
	if r.changes.total > 0 {
		fmt.Fprint(r.out, ",")
	}
	r.changes.add(c)
	fmt.Fprintf(r.out, "%s", marshal(c))
}

func (r *jsonReport) end(report provider.Report, failure error) error {
	fmt.Fprintf(r.out, `],"target":%s`, marshal(report.Target))
	if failure == nil {
		fmt.Fprintf(r.out, `,"found":%q`, r.changes.found(report))
	}
	if report.OverLimit > 0 {
		fmt.Fprintf(r.out, `,"overLimit":%d`, report.OverLimit)
	}
	if len(report.Remarks) > 0 {
		fmt.Fprintf(r.out, `,"remarks":%s`, marshal(report.Remarks))
	}
	if r.entry != nil {
		place := *r.entry
		place.Target, place.OverLimit = provider.Target{}, 0 // these were printed above
		fmt.Fprintf(r.out, `,"entry":%s`, marshal(place))
	}
	if len(report.SkippedEntries) > 0 {
		fmt.Fprintf(r.out, `,"skippedEntries":%s`, marshal(report.SkippedEntries))
	}
	if failure != nil {
		fmt.Fprintf(r.out, `,"error":%s`, marshal(failure.Error()))
	}
	fmt.Fprintln(r.out, "}")
	return r.out.Flush()
}

// jsonValue lists the types that the commands print as JSON. Marshalling them cannot fail.
type jsonValue interface {
	string | chain.Change | []session.Remark | provider.BatchEntry | []provider.BatchEntry | provider.Target |
		provider.Explanation | provider.Lesson | finding | healing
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
