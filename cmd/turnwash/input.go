package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// An input is a file or standard input.
type input struct {
	name string
	text *bufio.Reader // the contents as UTF-8, without a byte order mark
	file *os.File      // nil for standard input
}

// sniffSize is how much of an input is looked at to tell its kind.
const sniffSize = 64 << 10

// openInput opens a file, or standard input if the path is "-".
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

// close ignores its error: nothing was written, and standard input has no file to close.
func (in *input) close() { _ = in.file.Close() }

// isBatch reports whether the input is a batch of requests. It consumes nothing, though it
// may have to buffer the whole first line.
func (in *input) isBatch(limit int) bool {
	head, _ := in.text.Peek(sniffSize) // the next read reports any error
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

// isSession reports whether the input is a session, and not one or more requests. JSON Lines of an
// unknown kind count as a session, because the session reader's error lists the formats that it knows.
func (in *input) isSession() bool {
	head, _ := in.text.Peek(sniffSize) // the next read reports any error
	decoder := json.NewDecoder(bytes.NewReader(head))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		// A crash can leave NUL bytes before a session's first whole record.
		return session.Starts(head) || bytes.Contains(head, []byte("\x00{\"type\""))
	}
	for decoder.More() {
		switch name, _ := decoder.Token(); name {
		case "type", "parentUuid", "projectHash":
			return true
		case "messages": // a session stored as a single JSON document has this member too
			return session.Starts(head[:decoder.InputOffset()])
		case "input", "contents", "request", "url", "body":
			return false
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			return session.Starts(head) // a session's first line may be cut off, or longer than the head
		}
	}
	_, err := decoder.Token()
	return err == nil && decoder.More() || session.Starts(head)
}

// session returns a reader for a session. For a regular file it is an [io.SectionReader], so that the
// library can read by offset and need not buffer. Call done to erase the progress display.
func (in *input) session(stderr io.Writer) (r io.Reader, done func()) {
	info, err := in.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return in.text, func() {}
	}
	if info.Size() >= largeFile {
		// The session's index holds no pointers, so frequent garbage collection is
		// cheap. It keeps peak memory near the size of the index.
		debug.SetGCPercent(10)
	}
	bar := newProgress(stderr, in.name, info.Size())
	return io.NewSectionReader(progressReader{in.file, bar}, 0, info.Size()), bar.clear
}

// readAll reads the rest of the input, and fails if there are more than limit bytes.
func (in *input) readAll(limit int) ([]byte, error) {
	var body bytes.Buffer
	if info, err := in.file.Stat(); err == nil { // growing step by step would take twice the memory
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

// readLine appends the next line to dst, and fails once dst is longer than limit.
func (in *input) readLine(dst []byte, limit int) ([]byte, error) {
	for {
		piece, err := in.text.ReadSlice('\n')
		dst = append(dst, piece...)
		if len(dst) > limit {
			return nil, &codec.LimitError{Limit: limit}
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return dst, err
		}
	}
}

// readFile returns the contents of a file or of standard input, and the name to use for it in messages.
func readFile(cmd *cobra.Command, path string, limit int) (data []byte, name string, err error) {
	in, err := openInput(cmd, path)
	if err != nil {
		return nil, "", err
	}
	defer in.close()
	data, err = in.readAll(limit)
	return data, in.name, named(in.name, err)
}

// readRequest is readFile for a file that must be valid JSON.
func readRequest(cmd *cobra.Command, path string, limit int) ([]byte, error) {
	body, name, err := readFile(cmd, path, limit)
	if err != nil {
		return nil, err
	}
	return body, named(name, withLineAndColumn(body, checkSyntax(body)))
}

func pathsOrStdin(args []string) []string {
	if len(args) == 0 {
		return []string{"-"}
	}
	return args
}
