// Package input opens what a command's argument names, and tells a session, a batch and requests apart.
package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"runtime/debug"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// Lookup returns the file or the sessions that an argument names. The Path of standard input is "-".
func Lookup(ctx context.Context, name string) ([]session.Stored, error) {
	if name == "-" {
		return []session.Stored{{Path: name}}, nil
	}
	return session.Lookup(ctx, name)
}

// LookupOne is Lookup for a command that takes one input.
func LookupOne(ctx context.Context, name string) (session.Stored, error) {
	found, err := Lookup(ctx, name)
	if len(found) > 1 {
		err = fmt.Errorf("%s has %d sessions; give one of %s", name, len(found), session.Names(found))
	}
	if err != nil {
		return session.Stored{}, err
	}
	return found[0], nil
}

// An Input is a file, a session in a database, or standard input.
type Input struct {
	Name string
	Text *bufio.Reader // the contents as UTF-8, without a byte order mark
	file *os.File      // nil unless it is a file
}

// sniffSize is how much of an input is looked at to tell its kind.
const sniffSize = 64 << 10

// Open opens what [Lookup] has found. Its error names the input.
func Open(ctx context.Context, stored session.Stored, stdin io.Reader) (in *Input, err error) {
	in, r := &Input{Name: "<stdin>"}, stdin
	if stored.Path != "-" {
		in.Name = cmp.Or(stored.Path, stored.Name)
		if r, err = stored.Open(ctx); errors.As(err, new(*fs.PathError)) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		in.file, _ = r.(*os.File)
	}
	in.Text = bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), sniffSize)
	return in, nil
}

// Close returns no error: nothing was written, and standard input has no file to close.
func (in *Input) Close() { _ = in.file.Close() }

// Record keeps what is read of Text from now on. Rewind puts that back, and returns it.
func (in *Input) Record() (rewind func() []byte) {
	text, read := in.Text, new(bytes.Buffer)
	in.Text = bufio.NewReaderSize(io.TeeReader(text, read), sniffSize)
	return func() []byte {
		in.Text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(read.Bytes()), text), sniffSize)
		return read.Bytes()
	}
}

// IsBatch reports whether the input is a batch of requests. It consumes nothing, though it
// may have to buffer the whole first line.
func (in *Input) IsBatch(limit int) bool {
	head, _ := in.Text.Peek(sniffSize) // the next read reports any error
	if provider.StartsBatch(head) {
		return true
	}
	// An entry may have its custom_id after a request that is longer than the head.
	if len(head) < sniffSize || !regexp.MustCompile(`^\s*\{\s*"(body|url|method)"`).Match(head) {
		return false
	}
	defer in.Record()()
	first, _, _ := in.firstLine(limit)
	return provider.StartsBatch(first)
}

// IsSession reports whether the input is a session, and not one or more requests.
func (in *Input) IsSession() bool {
	head, _ := in.Text.Peek(sniffSize) // the next read reports any error
	return session.Starts(head)
}

// Session returns a reader for a session. For a regular file it starts anew with each call, lets the
// library read by offset so that it need not buffer, and tells progress how many bytes are read.
func (in *Input) Session(progress func(bytes int)) io.Reader {
	info, err := in.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return in.Text
	}
	SpareMemory(in.Name)
	return namedReader{io.NewSectionReader(progressReader{in.file, progress}, 0, info.Size()), in.Name}
}

type progressReader struct {
	io.ReaderAt
	progress func(bytes int)
}

func (r progressReader) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(buf, offset)
	r.progress(n)
	return n, err
}

// A namedReader tells the library where a file is, and so where to look for the one that it was forked from.
type namedReader struct {
	*io.SectionReader
	name string
}

func (r namedReader) Name() string { return r.name }

// LargeSize returns the size of a file that takes a noticeable time to read, and otherwise 0.
func LargeSize(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Size() >= 32<<20 {
		return info.Size()
	}
	return 0
}

// SpareMemory prepares for reading the session in a file, if that is large. Its index holds no pointers, so frequent
// garbage collection is cheap, and keeps peak memory near the size of the index.
func SpareMemory(path string) {
	if LargeSize(path) > 0 {
		debug.SetGCPercent(10)
	}
}

// ReadAll reads the rest of the input, and fails if there are more than limit bytes.
func (in *Input) ReadAll(limit int) ([]byte, error) {
	var body bytes.Buffer
	if info, err := in.file.Stat(); err == nil { // growing step by step would take twice the memory
		body.Grow(int(min(info.Size(), int64(limit))) + 2*bytes.MinRead)
	}
	if _, err := body.ReadFrom(io.LimitReader(in.Text, int64(limit)+1)); err != nil {
		return nil, err
	}
	if body.Len() > limit {
		return nil, &codec.LimitError{Limit: limit}
	}
	return body.Bytes(), nil
}

// readLine appends the next line to dst, and fails once dst is longer than limit.
func (in *Input) readLine(dst []byte, limit int) ([]byte, error) {
	for {
		piece, err := in.Text.ReadSlice('\n')
		dst = append(dst, piece...)
		if len(dst) > limit {
			return dst, &codec.LimitError{Limit: limit}
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return dst, err
		}
	}
}

// firstLine reads through the first line that is not blank, and returns that line's number too.
func (in *Input) firstLine(limit int) (text []byte, number int, err error) {
	for start := 0; err == nil && len(bytes.TrimSpace(text[start:])) == 0; number++ {
		start = len(text)
		text, err = in.readLine(text, limit)
	}
	return text, number, err
}
