package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// An input is a file or standard input.
type input struct {
	name string
	text *bufio.Reader // without its byte order mark, as UTF-8
	file *os.File      // nil for standard input
}

const sniffSize = 64 << 10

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

// headerLine finds the header of a session that starts with damage.
var headerLine = regexp.MustCompile(`(?m)(^|\x00)\{"type": ?"session"`)

// isSession tells a session from a request by the type in its first record,
// which no request has.
func (in *input) isSession() bool {
	head, _ := in.text.Peek(sniffSize) // a failure comes back with the next read
	if headerLine.Match(head) {
		return true
	}
	decoder := json.NewDecoder(bytes.NewReader(head))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return false
	}
	for {
		name, _ := decoder.Token()
		if name == "type" {
			return true
		}
		if name == "messages" || name == "input" || decoder.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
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
	body, err := io.ReadAll(io.LimitReader(in.text, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(body) > limit {
		return nil, &codec.LimitError{Limit: limit}
	}
	return body, nil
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
	case errors.As(err, &limit):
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
	opts := append([]provider.Option{provider.OnChange(onChange)}, j.opts...)
	if in.isSession() {
		file, done := in.session(cmd.ErrOrStderr())
		defer done()
		report, err := provider.SanitizeSession(cmd.Context(), w, file, j.target, opts...)
		return report, named(in.name, err)
	}
	body, err := in.request(j.maxBytes)
	if err != nil {
		return provider.Report{Target: j.target}, named(in.name, err)
	}
	out, report, err := provider.Sanitize(cmd.Context(), nil, body, j.target, opts...)
	err = cmp.Or(err, checkStrings(body))
	if err != nil {
		return provider.Report{Target: j.target}, named(in.name, err)
	}
	_, err = w.Write(out)
	return report, err
}

func pathsOrStdin(args []string) []string {
	if len(args) == 0 {
		return []string{"-"}
	}
	return args
}
