package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// An input is a file or standard input.
type input struct {
	name string
	text *bufio.Reader // without its byte order mark, as UTF-8
	file *os.File      // nil for standard input
}

const sniffSize, largeRequest = 64 << 10, 512 << 10

func openInput(cmd *cobra.Command, path string) (*input, error) {
	in, r := &input{name: "<stdin>"}, cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		in.name, in.file, r = path, file, file
	}
	in.text = bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), sniffSize)
	return in, nil
}

func (in *input) close() {
	if in.file != nil {
		_ = in.file.Close() // it was only read
	}
}

// isSession tells a session from requests. Lines of JSON that are neither count as a
// session, whose reader then names the formats that it knows.
func (in *input) isSession() bool {
	head, _ := in.text.Peek(sniffSize) // a failure comes back with the next read
	decoder := json.NewDecoder(bytes.NewReader(head))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return session.Starts(head) || bytes.Contains(head, []byte("\x00{\"type\""))
	}
	for decoder.More() {
		switch name, _ := decoder.Token(); name {
		case "type", "parentUuid", "projectHash":
			return true
		case "messages": // a session that is one document has them too
			return session.Starts(head[:decoder.InputOffset()])
		case "input", "contents", "request", "url", "body":
			return false
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			return session.Starts(head) // its first line may be torn, or very long
		}
	}
	_, err := decoder.Token()
	return err == nil && decoder.More() || session.Starts(head)
}

// session returns the reader for a session: the file itself if it can be read by
// offset. Call done afterwards.
func (in *input) session(stderr io.Writer) (r io.Reader, done func()) {
	if in.file != nil {
		if info, err := in.file.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() >= largeFile {
				// The index holds no pointers, so collecting often costs little, and
				// keeps the peak near the size of the index.
				debug.SetGCPercent(10)
			}
			bar := newProgress(stderr, in.name, info.Size())
			return io.NewSectionReader(bar.watch(in.file), 0, info.Size()), bar.clear
		}
	}
	return in.text, func() {}
}

func (in *input) request(limit int) ([]byte, error) {
	var body bytes.Buffer
	if info, err := in.file.Stat(); err == nil { // growing to its size would take twice the memory
		body.Grow(int(min(info.Size(), int64(limit))) + 2*bytes.MinRead)
	}
	if _, err := body.ReadFrom(io.LimitReader(in.text, int64(limit)+1)); err != nil {
		return nil, err
	}
	if body.Len() > limit {
		return nil, &codec.LimitError{Limit: limit}
	}
	return body.Bytes(), nil
}

// checkStrings refuses the bad escapes and control characters that the library's
// fast scanner leaves for the provider to find.
func checkStrings(body []byte) error {
	var malformed *json.SyntaxError
	if errors.As(json.Unmarshal(body, new(struct{})), &malformed) {
		return &codec.SyntaxError{Offset: malformed.Offset - 1, Cause: "malformed JSON: " + malformed.Error()}
	}
	return nil
}

// named puts the input's name before an error, and after it the flag that helps.
func named(name string, err error) error {
	var target *provider.TargetError
	var limit *codec.LimitError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &target):
		return fmt.Errorf("%s: %w: give --url, or --api with one of %s", name, err, apiNames)
	case errors.As(err, &limit) && limit.Of == "":
		return fmt.Errorf("%s: %w (see --max-bytes)", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// A job sanitizes inputs for one target.
type job struct {
	target   provider.Target
	opts     []provider.Option
	maxBytes int
}

// run writes the sanitized input to w, and returns its report without the changes.
func (j job) run(cmd *cobra.Command, in *input, w io.Writer, onChange func(chain.Change)) (provider.Report, error) {
	if in.isSession() {
		opts := append([]provider.Option{provider.OnChange(onChange)}, j.opts...)
		file, done := in.session(cmd.ErrOrStderr())
		defer done()
		report, err := provider.SanitizeSession(cmd.Context(), w, file, j.target, opts...)
		return report, named(in.name, err)
	}
	body, err := in.request(j.maxBytes)
	if err != nil {
		return provider.Report{Target: j.target}, named(in.name, err)
	}
	return j.runRequest(cmd.Context(), in.name, body, w, onChange)
}

func (j job) runRequest(ctx context.Context, name string, body []byte, w io.Writer, onChange func(chain.Change)) (provider.Report, error) {
	if len(body) >= largeRequest {
		debug.SetGCPercent(20) // most of the heap is an index without pointers, and cheap to collect
	}
	out, report, err := provider.Sanitize(ctx, nil, body, j.target, append([]provider.Option{provider.OnChange(onChange)}, j.opts...)...)
	if err == nil {
		err = checkStrings(body)
	}
	if err != nil {
		return provider.Report{Target: j.target}, named(name, located(body, err))
	}
	_, err = w.Write(out)
	return report, err
}

// located adds the line and column, from 1 and in characters, to a syntax error.
func located(body []byte, err error) error {
	var syntax *codec.SyntaxError
	if !errors.As(err, &syntax) || syntax.Line > 0 {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		err = fmt.Errorf("%w; the formats read are requests, and sessions of pi, OpenClaw, Claude Code, Codex, Gemini CLI and opencode", err)
	}
	before := body[:min(max(syntax.Offset, 0), int64(len(body)))]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("%w (line %d, column %d)", err, bytes.Count(before, []byte("\n"))+1, column)
}

func pathsOrStdin(args []string) []string {
	if len(args) == 0 {
		return []string{"-"}
	}
	return args
}
