package store

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
	"github.com/natefinch/atomic"

	"github.com/turnwash/turnwash/codec"
)

// A Spool is a temporary file. Where the system allows it the file has no name, so that nothing is left of it even if
// the process is killed.
type Spool struct{ *os.File }

// Create creates the file.
func (s *Spool) Create() (err error) {
	if s.File, err = os.CreateTemp("", "turnwash-*.jsonl"); err != nil {
		return fmt.Errorf("spooling the session: %w", err)
	}
	_ = os.Remove(s.Name())
	return nil
}

// Close closes and removes the file. It does nothing if there is none.
func (s *Spool) Close() error {
	if s.File == nil {
		return nil
	}
	return errors.Join(s.File.Close(), os.RemoveAll(s.Name()))
}

// ByOffset returns the rest of r as a reader with random access. If r cannot seek, it is copied to the spool.
func (s *Spool) ByOffset(r io.Reader, maxLine int) (*io.SectionReader, error) {
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil { // seeking fails on a pipe
			end, err := file.Seek(0, io.SeekEnd)
			return io.NewSectionReader(file, start, end-start), err
		}
	}
	return s.Fill(maxLine, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Fill creates the file with what write writes, and returns its content.
func (s *Spool) Fill(maxLine int, write func(io.Writer) error) (*io.SectionReader, error) {
	if err := s.Create(); err != nil {
		return nil, err
	}
	err := write(&lineLimiter{w: s, limit: maxLine})
	size, seekErr := s.Seek(0, io.SeekCurrent)
	return io.NewSectionReader(s, 0, size), cmp.Or(err, seekErr)
}

// lineLimiter refuses an endless line before it fills the disk.
type lineLimiter struct {
	w             io.Writer
	limit         int
	lines, length int // the complete lines so far, and the length of the current one
}

func (l *lineLimiter) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		text, whole := bytes.CutSuffix(line, []byte("\n"))
		l.length += len(text)
		if l.length > l.limit {
			return 0, &codec.LimitError{Line: l.lines + 1, Limit: l.limit}
		}
		if whole {
			l.lines, l.length = l.lines+1, 0
		}
	}
	return l.w.Write(p)
}

// WriteFile creates a file that only the user can read, and the folders above it. It appears whole or not at all.
func WriteFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, content)
}

// IsCompressed reports whether data starts as Zstandard does.
func IsCompressed(data []byte) bool { return bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")) }

// Decompressed returns the content of r, which may be compressed with Zstandard.
func Decompressed(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(4); !IsCompressed(start) {
		return buffered
	}
	// The options are valid, and without concurrency the decoder need not be closed.
	decoder, _ := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
	return decoder
}
