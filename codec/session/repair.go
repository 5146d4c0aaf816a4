package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// FailedTurn is the text that stands in an assistant turn that failed before it
// said anything. It is a constant of the session format.
const FailedTurn = "[assistant turn failed before producing content]"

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
	// Progress, if not nil, is told of each run of bytes that is read. A file that
	// needs repair is read twice.
	Progress func(n int)
}

// A RepairReport says what [Repair] did, or in a dry run would do.
type RepairReport struct {
	chain.Report
	// Repaired is set if the file was replaced.
	Repaired bool `json:"repaired"`
	// Dropped is the file to which lines were appended, if any were.
	Dropped string `json:"dropped,omitempty"`
	// Backup is the original, if it was kept or could not be removed. It is set
	// after an error too.
	Backup string `json:"backup,omitempty"`
	// OtherLinks is how many other hard links the file had. They keep the old content.
	OtherLinks int `json:"otherLinks,omitempty"`
}

// ErrChanged says that a file was written to while it was being read.
var ErrChanged = errors.New("the file changed while it was being read: stop what writes to it, and try again")

// Repair mends a session file in place if it needs that, and is meant to run
// before the file is loaded. A sound file is not written to.
//
// Lines that are no valid record move to path.dropped, and the entries that named
// them are linked past them. Failed and blank turns get a text. Every other line
// keeps its bytes. Whatever goes wrong, path holds the whole old file or the whole
// new one. If path is a symbolic link, its target is repaired. A repair waits for
// any other of the same file.
func Repair(ctx context.Context, path string, opts RepairOptions) (RepairReport, error) {
	return repair(ctx, path, opts, func(step) error { return nil })
}

// repair calls before ahead of each step that writes, so that tests can fail any.
func repair(ctx context.Context, path string, opts RepairOptions, before func(step) error) (report RepairReport, err error) {
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return report, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return report, errors.New("not a regular file")
	}
	original, unlock, err := openLocked(ctx, path, !opts.DryRun)
	if err != nil {
		return report, err
	}
	defer unlock()
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return report, err
	}
	s := &indexed{plan: &plan{failed: cmp.Or(opts.FailedTurn, FailedTurn), blank: cmp.Or(opts.BlankTurn, "[content omitted]")}}
	s.file.open(observed{ctx, original, opts.Progress}, info.Size(), min(cmp.Or(opts.MaxLine, codec.DefaultMaxBytes), codec.MaxBytes))
	if err := s.index(ctx); err != nil {
		return report, err
	}
	s.plan.relink(&s.tree)
	slices.SortStableFunc(s.plan.changes, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	report.Changes = s.plan.changes
	if !report.Changed() || opts.DryRun {
		return report, nil
	}
	report.OtherLinks = links(info) - 1
	r := replacement{path: path, original: original, info: info, keepBackup: opts.KeepBackup, before: before, report: &report}
	if err := r.run(s.writeRepaired, s.writeDropped, len(s.plan.dropped) > 0); err != nil {
		return report, fmt.Errorf("repair stopped: %w", err)
	}
	return report, nil
}

// observed reports progress, and stops reading when the context ends.
type observed struct {
	ctx      context.Context
	r        io.ReaderAt
	progress func(int)
}

func (o observed) ReadAt(p []byte, offset int64) (int, error) {
	if err := o.ctx.Err(); err != nil {
		return 0, err
	}
	if o.progress != nil {
		o.progress(len(p))
	}
	return o.r.ReadAt(p, offset)
}
