package store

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
)

// RepairOptions has the fields of session.RepairOptions, with none left empty.
type RepairOptions struct {
	DryRun, KeepBackup    bool
	MaxLine               int
	FailedTurn, BlankTurn string
	Progress              func(n int)
}

// RepairReport has the fields of session.RepairReport.
type RepairReport struct {
	chain.Report
	Repaired        bool
	Dropped, Backup string
	OtherLinks      int
}

// Repair is session.Repair. It calls before ahead of each step that writes, so that tests can fail any.
func Repair(ctx context.Context, path string, formats []*Format, opts RepairOptions, before func(step string) error) (report RepairReport, err error) {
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
	x := &Index{plan: &plan{RepairOptions: &opts}}
	if err := x.Read(ctx, io.NewSectionReader(observed{ctx, original, opts.Progress}, 0, info.Size()), opts.MaxLine, formats); err != nil {
		return report, err
	}
	x.planRelinks()
	slices.SortStableFunc(x.plan.changes, func(a, b chain.Change) int { return cmp.Compare(a.Offset, b.Offset) })
	report.Changes = x.plan.changes
	if !report.Changed() || opts.DryRun {
		return report, nil
	}
	report.OtherLinks = links(info) - 1
	r := replacement{path: path, original: original, info: info, keepBackup: opts.KeepBackup, before: before, report: &report}
	if err := r.run(x.writeRepaired, x.writeDropped, len(x.plan.dropped) > 0); err != nil {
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
