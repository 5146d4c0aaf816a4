package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/turnwash/turnwash/provider"
)

// diff writes what the job changes in an input to w, as a unified diff.
func (j job) diff(w io.Writer, in *input) (report provider.Report, err error) {
	var before, after outline
	if !in.isBatch(j.maxBytes) && in.isSession() {
		report, err = j.outlineSession(&before, &after, in)
		err = named(in.name, err)
	} else {
		var original, fixed bytes.Buffer
		in.text = bufio.NewReaderSize(io.TeeReader(in.text, &original), sniffSize)
		report, err = j.sanitize(&fixed, in)
		before.addAll(original.Bytes())
		after.addAll(fixed.Bytes())
	}
	if err != nil {
		return report, err
	}
	name := oneLine(in.name)
	_, err = io.WriteString(w, udiff.Unified(name, name+" (fixed)", before.text.String(), after.text.String()))
	return report, err
}

// outlineSession reads the session twice: with every rule off for before, and with the job's rules for after.
func (j job) outlineSession(before, after *outline, in *input) (provider.Report, error) {
	file, done := in.session(j.cmd.ErrOrStderr())
	defer done()
	stored, canRewind := file.(*io.SectionReader)
	if !canRewind {
		data, err := io.ReadAll(file)
		if err != nil {
			return provider.Report{}, err
		}
		stored = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	run := func(into *outline, opts []provider.Option) (provider.Report, error) {
		fromStart := io.NewSectionReader(stored, 0, stored.Size())
		return provider.SanitizeSession(j.cmd.Context(), into, fromStart, j.target, opts...)
	}
	if report, err := run(before, append(j.opts, provider.Without(provider.RuleNames()...))); err != nil {
		return report, err
	}
	return run(after, j.options())
}

// An outline is JSON for a person to read: indented, and with long strings shortened.
type outline struct {
	text    strings.Builder
	pending []byte // the start of a line whose end has not been written yet
}

// Write takes JSON Lines, and adds each line as a value.
func (o *outline) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		o.pending = append(o.pending, line...)
		if bytes.HasSuffix(line, []byte("\n")) {
			o.add(o.pending)
			o.pending = o.pending[:0]
		}
	}
	return len(p), nil
}

// addAll adds either one JSON document, or a batch that has an entry on each line.
func (o *outline) addAll(data []byte) {
	if json.Valid(data) {
		o.add(data)
		return
	}
	for line := range bytes.Lines(data) {
		o.add(line)
	}
}

func (o *outline) add(value []byte) {
	// The size of the indentation grows with the square of the depth, so a very deep value stays on one line.
	const deepest = 64
	var indented bytes.Buffer
	if depthOf(value) > deepest || json.Indent(&indented, bytes.TrimSpace(value), "", "  ") != nil {
		indented.Reset()
		indented.Write(value)
	}
	for line := range strings.Lines(indented.String()) {
		// Trailing commas are removed, so that appending an element does not show the previous one as changed.
		o.text.WriteString(oneLine(shortened(strings.TrimRight(line, ",\r\n"))) + "\n")
	}
}

// depthOf returns how deeply a JSON value is nested.
func depthOf(value []byte) (deepest int) {
	decoder, depth := json.NewDecoder(bytes.NewReader(value)), 0
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// shortened replaces the middle of a long line by its length and checksum, so that a change there
// still shows in the diff.
func shortened(line string) string {
	const head, tail = 90, 30
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if len(line)-indent <= 2*head {
		return line
	}
	middle := line[indent+head : len(line)-tail]
	gap := fmt.Sprintf("… [%d bytes, %08x] …", len(middle), crc32.ChecksumIEEE([]byte(middle)))
	return strings.ToValidUTF8(line[:indent+head]+gap+line[len(line)-tail:], "")
}
