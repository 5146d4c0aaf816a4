package session

import (
	"cmp"
	"context"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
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
var ErrChanged = store.ErrChanged

// Repair mends a session file in place if it needs that, and is meant to run
// before the file is loaded. A sound file is not written to.
//
// Lines that are no valid record move to path.dropped, and the entries that named
// them, or a parent that was never written, are linked past that. A byte order mark
// goes. In pi's format failed and blank turns get a text. Every other line keeps its
// bytes. The files of Codex, Gemini CLI and opencode are refused. Whatever goes wrong, path
// holds the whole old file or the whole new one. If path is a symbolic link, its target is
// repaired. A repair waits for any other of the same file.
func Repair(ctx context.Context, path string, opts RepairOptions) (RepairReport, error) {
	return repair(ctx, path, opts, func(string) error { return nil })
}

func repair(ctx context.Context, path string, opts RepairOptions, before func(step string) error) (RepairReport, error) {
	opts.MaxLine, opts.FailedTurn, opts.BlankTurn = lineLimit(opts.MaxLine), cmp.Or(opts.FailedTurn, FailedTurn), cmp.Or(opts.BlankTurn, "[content omitted]")
	report, err := store.Repair(ctx, path, formats, store.RepairOptions(opts), before)
	return RepairReport(report), err
}
