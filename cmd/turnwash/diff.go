package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
	"github.com/turnwash/turnwash/provider"
)

// diff writes what the job changes in an input to w, as a unified diff.
func (j job) diff(w io.Writer, in *input.Input) (report provider.Report, err error) {
	var before, after outline
	if rewind := in.Record(); !in.IsBatch(j.maxBytes) && in.IsSession() {
		// What is stored is no list of messages, so the session is read a second time, with every rule off.
		if report, err = j.sanitize(&after, in); err == nil {
			rewind()
			j.onChange, j.opts = nil, append(j.opts, provider.Without(config.Choices["without"]()...))
			_, err = j.sanitize(&before, in)
		}
	} else {
		var fixed bytes.Buffer
		report, err = j.sanitize(&fixed, in)
		before.addAll(rewind())
		after.addAll(fixed.Bytes())
	}
	if err != nil {
		return report, err
	}
	name := oneLine(in.Name)
	_, err = io.WriteString(w, udiff.Unified(name, name+" (fixed)", before.text.String(), after.text.String()))
	return report, err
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
