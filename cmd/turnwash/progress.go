package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"
)

// largeFile is the size from which a file takes long enough to show progress.
const largeFile = 32 << 20

// progress shows on a terminal how far the work on a large file has got. Every command reads a
// session about twice, so the total is twice the file's size.
type progress struct {
	out         io.Writer // nil to show nothing
	name        string
	total, done int64
	shown       int64
}

func newProgress(stderr io.Writer, path string, size int64) *progress {
	p := &progress{name: oneLine(filepath.Base(path)), total: 2 * size}
	if file, ok := stderr.(*os.File); ok && size >= largeFile && term.IsTerminal(int(file.Fd())) {
		p.out = stderr
	}
	return p
}

func (p *progress) add(n int) {
	p.done += int64(n)
	if p.out == nil {
		return
	}
	if percent := min(100*p.done/p.total, 99); percent > p.shown {
		p.shown = percent
		fmt.Fprintf(p.out, "\r%s: %d%%\r", p.name, percent)
	}
}

func (p *progress) clear() {
	if p.shown > 0 {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

// A progressReader adds what is read through it to a progress display.
type progressReader struct {
	io.ReaderAt
	progress *progress
}

func (r progressReader) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(buf, offset)
	r.progress.add(n)
	return n, err
}
