package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// A tally counts changes by rule, those that mend faults, and the bytes that they cut.
type tally struct {
	byRule             map[string]int
	total, faults, cut int
}

func (t *tally) add(c chain.Change) {
	if t.byRule == nil {
		t.byRule = make(map[string]int)
	}
	t.byRule[c.Rule]++
	t.total++
	t.cut += c.Cut
	if c.Fault {
		t.faults++
	}
}

// What check can find.
const (
	foundFault   = "fault"
	foundTidying = "tidying"
	foundNothing = "nothing"
)

// found names the worst that a run found. A request that stays too large has a fault.
func (t *tally) found(outcome provider.Report) string {
	switch {
	case t.faults > 0 || outcome.OverLimit > 0:
		return foundFault
	case t.total > 0:
		return foundTidying
	}
	return foundNothing
}

// verdict is what check adds to the summary.
func (t *tally) verdict(outcome provider.Report) string {
	switch {
	case t.faults > 0:
		return fmt.Sprintf("; %d for faults that it would refuse, %d for tidying", t.faults, t.total-t.faults)
	case t.found(outcome) == foundTidying:
		return "; only tidying, no fault"
	}
	return ""
}

func (t *tally) summary(name string, outcome provider.Report) string {
	text := fmt.Sprintf("%s: nothing to change for %s", oneLine(name), describeTarget(outcome.Target))
	if t.total > 0 {
		text = fmt.Sprintf("%s: %s for %s (%s)", oneLine(name), count(t.total, "change"), describeTarget(outcome.Target), listCounts(t.byRule))
	}
	if t.cut > 0 {
		text += "; " + count(t.cut, "byte") + " cut"
	}
	if outcome.OverLimit > 0 {
		text += "; but " + overLimit(outcome)
	}
	return text
}

func printRemarks(w io.Writer, name string, remarks []session.Remark) {
	for _, remark := range remarks {
		fmt.Fprintf(w, "%s: %v\n", oneLine(name), remark)
	}
}

func overLimit(outcome provider.Report) string {
	return fmt.Sprintf("it is larger than the limit of %d bytes, and only --budget-tokens cuts text", outcome.OverLimit)
}

// A jsonReport writes the report of one input as one line of JSON, change by
// change, so that its size does not matter.
type jsonReport struct {
	out     *bufio.Writer
	name    string
	begun   bool
	changes tally
	entry   *provider.BatchEntry // nil unless the report is about one entry of a batch
}

func newJSONReport(w io.Writer, name string) *jsonReport {
	return &jsonReport{out: bufio.NewWriter(w), name: name}
}

func (r *jsonReport) begin() {
	r.begun = true
	fmt.Fprintf(r.out, `{"file":%s,"changes":[`, marshal(r.name))
}

func (r *jsonReport) add(c chain.Change) {
	r.changes.add(c)
	separator := ","
	if !r.begun {
		r.begin()
		separator = ""
	}
	fmt.Fprintf(r.out, "%s%s", separator, marshal(c))
}

// end finishes the line, also after a failure, so that it is whole JSON.
func (r *jsonReport) end(outcome provider.Report, failure error) error {
	if !r.begun {
		r.begin()
	}
	fmt.Fprintf(r.out, `],"target":%s`, marshal(outcome.Target))
	if failure == nil {
		fmt.Fprintf(r.out, `,"found":%q`, r.changes.found(outcome))
	}
	if outcome.OverLimit > 0 {
		fmt.Fprintf(r.out, `,"overLimit":%d`, outcome.OverLimit)
	}
	if len(outcome.Remarks) > 0 {
		fmt.Fprintf(r.out, `,"remarks":%s`, marshal(outcome.Remarks))
	}
	if r.entry != nil {
		place := *r.entry
		place.Target, place.OverLimit = provider.Target{}, 0 // the line has them already
		fmt.Fprintf(r.out, `,"entry":%s`, marshal(place))
	}
	if len(outcome.SkippedEntries) > 0 {
		fmt.Fprintf(r.out, `,"skippedEntries":%s`, marshal(outcome.SkippedEntries))
	}
	if failure != nil {
		fmt.Fprintf(r.out, `,"error":%s`, marshal(failure.Error()))
	}
	fmt.Fprintln(r.out, "}")
	return r.out.Flush()
}

func marshal[T string | chain.Change | []session.Remark | provider.BatchEntry | []provider.BatchEntry | provider.Target | provider.Explanation | provider.Lesson | finding | healing](v T) []byte {
	data, _ := json.Marshal(v) // these types cannot fail
	var inert bytes.Buffer
	_, _ = inertJSON{&inert}.Write(data)
	return inert.Bytes()
}
