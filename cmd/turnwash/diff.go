package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// diff writes what a job changes in an input, as a unified diff.
func (j job) diff(cmd *cobra.Command, in *input, w io.Writer, onChange func(chain.Change)) (report provider.Report, err error) {
	var before, after outline
	report.Target = j.target
	if in.isSession() {
		report, err = j.diffSession(cmd, in, &before, &after, onChange)
	} else {
		var body []byte
		body, err = in.request(j.maxBytes)
		if err != nil {
			return report, named(in.name, err)
		}
		before.add(body)
		report, err = j.runRequest(cmd.Context(), in.name, body, whole{&after}, onChange)
	}
	if err != nil {
		return report, err
	}
	name := oneLine(in.name)
	_, err = io.WriteString(w, udiff.Unified(name, name+" (fixed)", before.text.String(), after.text.String()))
	return report, err
}

// diffSession reads the session twice: once without any rule.
func (j job) diffSession(cmd *cobra.Command, in *input, before, after *outline, onChange func(chain.Change)) (provider.Report, error) {
	file, done := in.session(cmd.ErrOrStderr())
	defer done()
	stored, canRewind := file.(*io.SectionReader)
	if !canRewind {
		data, err := io.ReadAll(file)
		if err != nil {
			return provider.Report{}, named(in.name, err)
		}
		stored = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	run := func(into *outline, opts ...provider.Option) (provider.Report, error) {
		return provider.SanitizeSession(cmd.Context(), into, io.NewSectionReader(stored, 0, stored.Size()), j.target, slices.Concat(j.opts, opts)...)
	}
	if report, err := run(before, provider.Without(provider.RuleNames()...)); err != nil {
		return report, named(in.name, err)
	}
	report, err := run(after, provider.OnChange(onChange))
	return report, named(in.name, err)
}

// An outline is JSON for a person to read: indented, and with long strings shortened. As a
// writer it takes one value on each line.
type outline struct {
	text    strings.Builder
	pending []byte
}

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

// whole is a writer that takes one value in each call.
type whole struct{ *outline }

func (w whole) Write(p []byte) (int, error) {
	w.add(p)
	return len(p), nil
}

func (o *outline) add(value []byte) {
	// Indenting takes room by the square of the depth, so what is very deep stays on one line.
	const deepest = 64
	var indented bytes.Buffer
	if depthOf(value) > deepest || json.Indent(&indented, bytes.TrimSpace(value), "", "  ") != nil {
		indented.Reset()
		indented.Write(value)
	}
	for line := range strings.Lines(indented.String()) {
		// Without commas, a line does not change because another comes after it.
		o.text.WriteString(oneLine(shortened(strings.TrimRight(line, ",\r\n"))) + "\n")
	}
}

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

// shortened keeps a checksum of what it leaves out, so that lines that differ still do.
func shortened(line string) string {
	const head, tail = 90, 30
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if len(line)-indent <= 2*head {
		return line
	}
	middle := line[indent+head : len(line)-tail]
	return strings.ToValidUTF8(fmt.Sprintf("%s… [%d bytes, %08x] …%s", line[:indent+head], len(middle), crc32.ChecksumIEEE([]byte(middle)), line[len(line)-tail:]), "")
}
