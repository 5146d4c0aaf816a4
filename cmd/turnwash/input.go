package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	file *os.File      // nil for standard input and for a session in a database
}

// sniffSize is how much of an input is looked at to tell its kind.
const sniffSize = 64 << 10

// lookup returns the file or the sessions that an argument names. The Path of standard input is "-".
func lookup(cmd *cobra.Command, name string) ([]session.Stored, error) {
	if name == "-" {
		return []session.Stored{{Path: name}}, nil
	}
	return session.Lookup(cmd.Context(), name)
}

// lookupOne is lookup for a command that takes one input.
func lookupOne(cmd *cobra.Command, name string) (session.Stored, error) {
	found, err := lookup(cmd, name)
	if len(found) > 1 {
		err = fmt.Errorf("%s has %d sessions; give one of %s", name, len(found), session.Names(found))
	}
	if err != nil {
		return session.Stored{}, err
	}
	return found[0], nil
}

// openInput opens a file, a session by its id, or standard input if the name is "-".
func openInput(cmd *cobra.Command, name string) (*input, error) {
	stored, err := lookupOne(cmd, name)
	if err != nil {
		return nil, err
	}
	return openStored(cmd, stored)
}

func openStored(cmd *cobra.Command, stored session.Stored) (in *input, err error) {
	in, r := &input{name: "<stdin>"}, cmd.InOrStdin()
	if stored.Path != "-" {
		in.name = cmp.Or(stored.Path, stored.Name)
		if r, err = stored.Open(cmd.Context()); errors.As(err, new(*fs.PathError)) {
			return nil, err
		} else if err != nil {
			return nil, named(in.name, err)
		}
		in.file, _ = r.(*os.File)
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

// isSession reports whether the input is a session, and not one or more requests.
func (in *input) isSession() bool {
	head, _ := in.text.Peek(sniffSize) // the next read reports any error
	return session.Starts(head)
}

// session returns a reader for a session. For a regular file it is an [io.SectionReader], so that the
// library can read by offset and need not buffer. Call done to erase the progress display.
func (in *input) session(stderr io.Writer) (r io.Reader, done func()) {
	info, err := in.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return in.text, func() {}
	}
	spareMemory(in.name)
	bar := newProgress(stderr, in.name, info.Size())
	return namedReader{io.NewSectionReader(progressReader{in.file, bar}, 0, info.Size()), in.name}, bar.clear
}

// A namedReader tells the library where a file is, and so where to look for the one that it was forked from.
type namedReader struct {
	*io.SectionReader
	name string
}

func (r namedReader) Name() string { return r.name }

// spareMemory prepares for reading the session in a file, if that is large. Its index holds no pointers, so frequent
// garbage collection is cheap, and keeps peak memory near the size of the index.
func spareMemory(path string) {
	if info, err := os.Stat(path); err == nil && info.Size() >= largeFile {
		debug.SetGCPercent(10)
	}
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
	in, err := openStored(cmd, session.Stored{Path: path})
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
