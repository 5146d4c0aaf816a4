package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// isBatch tells a batch from requests and sessions. It reads all of the first line if it must.
func (in *input) isBatch(limit int) bool {
	head, _ := in.text.Peek(sniffSize) // a failure comes back with the next read
	if provider.StartsBatch(head) {
		return true
	}
	// An entry may have its custom_id after a request that is longer than the head.
	if len(head) < sniffSize || !regexp.MustCompile(`^\s*\{\s*"(body|url|method)"`).Match(head) {
		return false
	}
	var ahead bytes.Buffer
	for ahead.Len() <= limit {
		piece, err := in.text.ReadSlice('\n')
		ahead.Write(piece)
		if !errors.Is(err, bufio.ErrBufferFull) && len(bytes.TrimSpace(ahead.Bytes())) > 0 {
			break
		}
	}
	isBatch := provider.StartsBatch(ahead.Bytes())
	in.text = bufio.NewReaderSize(io.MultiReader(&ahead, in.text), sniffSize)
	return isBatch
}

// runBatch writes the sanitized batch to w, names the entries that it cannot rewrite, and calls
// done after each entry.
func (j job) runBatch(cmd *cobra.Command, name string, r io.Reader, w io.Writer, onChange func(chain.Change), done func(provider.BatchEntry)) (provider.Report, error) {
	report, err := provider.SanitizeBatch(cmd.Context(), w, r, j.target, func(entry provider.BatchEntry) {
		done(entry)
		if isMalformed(entry) {
			complain(cmd.ErrOrStderr(), named(fmt.Sprintf("%s: %v passes untouched", name, entry), entry.Skipped))
		}
	}, append([]provider.Option{provider.OnChange(onChange)}, j.opts...)...)
	return report, named(name, err)
}

func isMalformed(entry provider.BatchEntry) bool {
	return entry.Skipped != nil && !errors.Is(entry.Skipped, provider.ErrUnrecognized)
}

// fixBatch is run for a batch.
func (j job) fixBatch(cmd *cobra.Command, in *input, w io.Writer, onChange func(chain.Change)) (provider.Report, error) {
	return j.runBatch(cmd, in.name, in.text, w, onChange, func(provider.BatchEntry) {})
}

// diffBatch is diff for a batch.
func (j job) diffBatch(cmd *cobra.Command, in *input, w io.Writer, onChange func(chain.Change)) (provider.Report, error) {
	var before, after bytes.Buffer
	report, err := j.runBatch(cmd, in.name, io.TeeReader(in.text, &before), &after, onChange, func(provider.BatchEntry) {})
	if err != nil {
		return report, err
	}
	name := oneLine(in.name)
	_, err = io.WriteString(w, udiff.Unified(name, name+" (fixed)", outlineOfBatch(before.Bytes()), outlineOfBatch(after.Bytes())))
	return report, err
}

func outlineOfBatch(batch []byte) string {
	var o outline
	if json.Valid(batch) {
		o.add(batch)
	} else {
		for line := range bytes.Lines(batch) {
			o.add(line)
		}
	}
	return o.text.String()
}

// checkBatch prints what fix would change in each entry, and one summary.
func (c *checker) checkBatch(job job, in *input) {
	var all tally
	var changes []chain.Change
	var printErr error
	outcome, err := job.runBatch(c.cmd, in.name, in.text, io.Discard, func(change chain.Change) {
		all.add(change)
		changes = append(changes, change)
	}, func(entry provider.BatchEntry) {
		printErr = cmp.Or(printErr, c.printEntry(in.name, entry, changes))
		changes = changes[:0]
	})
	if err != nil && c.asJSON {
		printErr = newJSONReport(c.cmd.OutOrStdout(), in.name).end(outcome, err)
	}
	if err = errors.Join(err, printErr); err != nil {
		c.fail(err)
		return
	}
	fmt.Fprintln(c.cmd.ErrOrStderr(), all.summary(in.name, outcome)+all.verdict(outcome))
	if outcome.SkippedEntries != nil {
		c.outcome = errReported
	} else if c.outcome == nil && all.found(outcome) != foundNothing {
		c.outcome = errFound
	}
}

func (c *checker) printEntry(file string, entry provider.BatchEntry, changes []chain.Change) error {
	out, name := c.cmd.OutOrStdout(), file
	outcome := provider.Report{Target: entry.Target, OverLimit: entry.OverLimit}
	if entry.Line > 0 {
		name += ":" + strconv.Itoa(entry.Line)
	}
	if c.asJSON {
		report := newJSONReport(out, name)
		report.entry = &entry
		for _, change := range changes {
			report.add(change)
		}
		if isMalformed(entry) {
			return report.end(outcome, entry.Skipped)
		}
		return report.end(outcome, nil)
	}
	lines := findings{out: out, name: name, batch: changes, judged: true}
	if len(changes) > 0 {
		lines.flush()
	}
	if entry.OverLimit > 0 {
		fmt.Fprintf(out, "%s: %v: request-size: %s [%s]\n", oneLine(file), entry, overLimit(outcome), foundFault)
	}
	return lines.err
}
