package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// A tally counts changes by rule.
type tally map[string]int

func (t tally) add(c chain.Change) { t[c.Rule]++ }

func (t tally) summary(name string, target provider.Target) string {
	if len(t) == 0 {
		return fmt.Sprintf("%s: nothing to change for %s", printable(name), describeTarget(target))
	}
	total, parts := 0, []string(nil)
	for _, rule := range slices.Sorted(maps.Keys(t)) {
		total, parts = total+t[rule], append(parts, fmt.Sprintf("%s %d", rule, t[rule]))
	}
	return fmt.Sprintf("%s: %s for %s (%s)", printable(name), count(total, "change"), describeTarget(target), strings.Join(parts, ", "))
}

// A jsonReport writes the report of one input as one line of JSON, change by
// change, so that its size does not matter.
type jsonReport struct {
	out   *bufio.Writer
	name  string
	begun bool
}

func newJSONReport(w io.Writer, name string) *jsonReport {
	return &jsonReport{out: bufio.NewWriter(w), name: name}
}

func (r *jsonReport) begin() {
	r.begun = true
	fmt.Fprintf(r.out, `{"file":%s,"changes":[`, marshal(r.name))
}

func (r *jsonReport) add(c chain.Change) {
	separator := ","
	if !r.begun {
		r.begin()
		separator = ""
	}
	fmt.Fprintf(r.out, "%s%s", separator, marshal(c))
}

// end finishes the line, also after a failure, so that it is whole JSON.
func (r *jsonReport) end(target provider.Target, failure error) error {
	if !r.begun {
		r.begin()
	}
	fmt.Fprintf(r.out, `],"target":%s`, marshal(target))
	if failure != nil {
		fmt.Fprintf(r.out, `,"error":%s`, marshal(failure.Error()))
	}
	fmt.Fprintln(r.out, "}")
	return r.out.Flush()
}

func marshal[T string | chain.Change | provider.Target](v T) []byte {
	data, _ := json.Marshal(v) // these types cannot fail
	return data
}
