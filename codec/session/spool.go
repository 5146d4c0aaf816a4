package session

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/turnwash/turnwash/codec"
)

// byOffset returns the rest of r as a reader with random access. If r cannot seek, it is copied to a temporary file,
// which is returned too.
func byOffset(r io.Reader, maxLine int) (*io.SectionReader, *os.File, error) {
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil { // seeking fails on a pipe
			end, err := file.Seek(0, io.SeekEnd)
			return io.NewSectionReader(file, start, end-start), nil, err
		}
	}
	spool, err := os.CreateTemp("", "turnwash-*.jsonl")
	if err != nil {
		return nil, nil, fmt.Errorf("spooling the session: %w", err)
	}
	// Unlink the file at once where the system allows it, so that it disappears even if the process is killed.
	_ = os.Remove(spool.Name())
	size, err := io.Copy(&lineLimiter{w: spool, limit: maxLine}, r)
	if err != nil {
		return nil, nil, errors.Join(err, removeTemp(spool))
	}
	return io.NewSectionReader(spool, 0, size), spool, nil
}

// removeTemp closes and removes a temporary file, which may be nil.
func removeTemp(spool *os.File) error {
	if spool == nil {
		return nil
	}
	return errors.Join(spool.Close(), os.RemoveAll(spool.Name()))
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
