package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// A tally counts the changes to one input: in all, by rule, and how many mend faults. It also sums the bytes cut.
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

// These are the values of "found" in a JSON report, and the labels on the lines of check.
const (
	foundFault   = "fault"
	foundTidying = "tidying"
	foundNothing = "nothing"
)

// found returns the most serious kind of finding. A request that is still too large counts as a fault.
func (t *tally) found(report provider.Report) string {
	switch {
	case t.faults > 0 || report.OverLimit > 0:
		return foundFault
	case t.total > 0:
		return foundTidying
	}
	return foundNothing
}

// verdict returns the end of check's summary line, which tells faults from tidying.
func (t *tally) verdict(report provider.Report) string {
	switch {
	case t.faults > 0:
		return fmt.Sprintf("; %d for faults that it would refuse, %d for tidying", t.faults, t.total-t.faults)
	case t.found(report) == foundTidying:
		return "; only tidying, no fault"
	}
	return ""
}

func (t *tally) summary(report provider.Report) string {
	text := "nothing to change for " + describeTarget(report.Target)
	if t.total > 0 {
		text = fmt.Sprintf("%s for %s (%s)", count(t.total, "change"), describeTarget(report.Target), listCounts(t.byRule))
	}
	if t.cut > 0 {
		text += "; " + count(t.cut, "byte") + " cut"
	}
	if report.OverLimit > 0 {
		text += "; but " + overLimit(report)
	}
	return text
}

func printRemarks(cmd *cobra.Command, name string, remarks []session.Remark) {
	for _, remark := range remarks {
		tell(cmd, name, remark)
	}
}

func overLimit(report provider.Report) string {
	return fmt.Sprintf("it is larger than the limit of %d bytes, and only --budget-tokens cuts text", report.OverLimit)
}
