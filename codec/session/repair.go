package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/texts"
)

// RepairOptions configure [Repair]. The zero value is ready to use.
type RepairOptions struct {
	// DryRun reports what would change, and writes nothing.
	DryRun bool
	// KeepBackup keeps the original beside the repaired file.
	KeepBackup bool
	// MaxLine is the size limit of a line. Zero means [codec.DefaultMaxBytes].
	MaxLine int
	// FailedTurn and BlankTurn replace the texts for a failed assistant turn and
	// for a blank user turn.
	FailedTurn, BlankTurn string
	// Progress, if not nil, is called with the size of each read from the file. A file that needs repair is read twice.
	Progress func(n int)
}

// A RepairReport says what [Repair] did, or in a dry run would do.
type RepairReport struct {
	chain.Report
	// Repaired is set if the file was replaced.
	Repaired bool `json:"repaired"`
	// Dropped is the path of the file that received the invalid lines, if there were any.
	Dropped string `json:"dropped,omitempty"`
	// Backup is the path of the original's backup, if it was kept or could not be removed. It is also set when Repair
	// returns an error.
	Backup string `json:"backup,omitempty"`
	// OtherLinks is how many other hard links the file had. They keep the old content.
	OtherLinks int `json:"otherLinks,omitempty"`
}

// ErrChanged says that a file was written to while it was being read.
var ErrChanged = store.ErrChanged

// Repair mends a session file in place if it needs that, and is meant to run
// before the file is loaded. A sound file is not written to.
//
// Lines that are not valid records move to path.dropped. An entry whose parent was on such a line, or was never
// written, is linked to an earlier entry. A byte order mark is removed. In pi's format, failed and blank turns get a
// text. Every other line keeps its bytes. The files of Codex, Gemini CLI and opencode are refused.
//
// Whatever goes wrong, path holds either the whole old file or the whole new one. If path is a symbolic link, its
// target is repaired. Concurrent repairs of one file run one after the other.
func Repair(ctx context.Context, path string, opts RepairOptions) (RepairReport, error) {
	return repair(ctx, path, opts, func(string) error { return nil })
}

// repair calls before ahead of each step that writes, so that tests can make any step fail.
func repair(ctx context.Context, path string, opts RepairOptions, before func(string) error) (RepairReport, error) {
	var report RepairReport
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return report, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return report, errors.New("not a regular file")
	}
	// Windows needs no lock, because it refuses to replace a file that another repair has open.
	if !opts.DryRun && runtime.GOOS != "windows" {
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		defer lock.Close()
		if err := acquire(ctx, lock); err != nil {
			return report, err
		}
	}
	original, err := os.Open(path)
	if err != nil {
		return report, err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return report, err
	}
	x := &store.Index{Repair: &store.Fillers{
		FailedTurn: cmp.Or(opts.FailedTurn, texts.FailedTurn), BlankTurn: cmp.Or(opts.BlankTurn, texts.OmittedContent),
	}}
	source := io.NewSectionReader(progressReader{ctx, original, opts.Progress}, 0, info.Size())
	if err := x.Read(ctx, source, lineLimit(opts.MaxLine), formats); err != nil {
		return report, err
	}
	slices.SortStableFunc(x.Repairs, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	if report.Changes = x.Repairs; !report.Changed() || opts.DryRun {
		return report, nil
	}
	report.OtherLinks = hardLinks(info) - 1
	r := replacement{
		path: path, original: original, info: info, keepBackup: opts.KeepBackup, before: before, report: &report,
	}
	rewrite := store.Rewrite{Index: x}
	if err := r.run(func(w io.Writer) error { return rewrite.Write(w, nil) }, x.Dropped()); err != nil {
		return report, fmt.Errorf("repair stopped: %w", err)
	}
	return report, nil
}

// acquire waits until no other repair holds the file. On a file system without locks it returns at once.
func acquire(ctx context.Context, lock *flock.Flock) error {
	const poll = 5 * time.Millisecond
	for {
		isLocked, _ := lock.TryLockContext(ctx, poll)
		if ctx.Err() != nil {
			return fmt.Errorf("waiting for another repair of the file: %w", ctx.Err())
		}
		// The repair that held the lock may have replaced the file, and then we have locked the old one.
		locked, _ := lock.Stat()
		if present, _ := os.Stat(lock.Path()); !isLocked || present == nil || os.SameFile(locked, present) {
			return nil
		}
		_ = lock.Unlock()
	}
}

// A progressReader reports each read, and fails once the context has ended.
type progressReader struct {
	ctx      context.Context
	r        io.ReaderAt
	progress func(int)
}

func (r progressReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.progress != nil {
		r.progress(len(p))
	}
	return r.r.ReadAt(p, offset)
}
