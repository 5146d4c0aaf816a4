package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/batch"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A BatchEntry says where one request stands in a batch, and what became of it.
type BatchEntry struct {
	// Index counts the entries from 0, and Line the lines of a JSONL file from 1.
	Index int `json:"index"`
	Line  int `json:"line,omitempty"`
	// Offset is where the entry starts, in bytes.
	Offset int64 `json:"offset"`
	// CustomID is the entry's custom_id, shortened and made printable as in [chain.Change].
	CustomID string `json:"customId,omitempty"`
	// Target and OverLimit are as in [Report].
	Target    Target `json:"target,omitzero"`
	OverLimit int    `json:"overLimit,omitempty"`
	// Skipped says why the entry was copied untouched, or is nil. It is [ErrUnrecognized] for a request
	// without a history, such as one for embeddings.
	Skipped error `json:"-"`
	// SkipReason is the text of Skipped, for JSON.
	SkipReason string `json:"skipped,omitempty"`
}

// String names the entry for a person.
func (e BatchEntry) String() string {
	place := fmt.Sprintf("entry %d", e.Index)
	if e.Line > 0 {
		place = fmt.Sprintf("line %d", e.Line)
	}
	if e.CustomID != "" {
		place += fmt.Sprintf(", custom_id %q", e.CustomID)
	}
	return place
}

// StartsBatch reports whether head is the start of an input for [SanitizeBatch]. It must be long enough to
// include the first custom_id.
func StartsBatch(head []byte) bool { return batch.Starts(head) }

// SanitizeBatch copies a batch from r to w, with each request repaired for its own model. It takes the body
// of an Anthropic message batch, or one of OpenAI's JSONL files, which it reads a line at a time. Bytes that
// no rule changes are copied exactly.
//
// An entry that cannot be rewritten is copied, and listed in [Report.SkippedEntries]. With a rule of the
// caller's, or with [FailClosed], it fails the batch instead, before it is written. The report's target keeps only
// the fields on which all readable entries agree. If done is not nil it is called for each entry, after [OnChange]
// has received that entry's changes. After an error, w may have received part of the batch.
func SanitizeBatch(
	ctx context.Context, w io.Writer, r io.Reader, target Target, done func(BatchEntry), opts ...Option,
) (report Report, err error) {
	c := newConfig(opts)
	report.Target, ctx = c.target.or(target), mw.ShareImageWork(ctx)
	run := batchRun{config: c, stated: report.Target, report: &report, onChange: c.listener(&report), done: done}
	run.guarded, c.checksForm = c.guards(ctx), true
	err = batch.Copy(w, r, c.maxBytes, run.editor(ctx))
	return report, err
}

// A batchRun repairs the entries of one batch, and sums them up in a report.
type batchRun struct {
	*config
	stated   Target
	report   *Report
	onChange func(chain.Change)
	done     func(BatchEntry)
	// isPosted is set when a transport sends the batch. The provider then comes from the URL, and is not
	// guessed from the model.
	isPosted bool
	guarded  bool // an entry that the rules cannot be applied to fails the batch

	out       []byte // the latest request after rewriting; reused for the next
	hasTarget bool   // report.Target has been set from an entry
	changed   bool   // some entry was changed
}

// editor returns the function that repairs one entry and adds it to the report.
func (r *batchRun) editor(ctx context.Context) batch.Edit {
	return func(e *batch.Entry) ([]byte, error) {
		own, changed := Report{Skipped: e.Err}, false
		if own.Skipped == nil {
			own.Target, own.Skipped = r.targetOf(e)
		}
		if own.Skipped == nil {
			r.out, changed, own.Skipped = r.rewrite(ctx, r.out[:0], e.Body, &own, codec.Run{OnChange: r.changesOf(e)}, r.preset)
			if syntax, ok := errors.AsType[*codec.SyntaxError](own.Skipped); ok {
				own.Skipped = &codec.SyntaxError{Offset: e.BodyOffset + syntax.Offset, Cause: syntax.Cause}
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		entry := BatchEntry{
			Index: e.Index, Line: e.Line, Offset: e.Offset, CustomID: e.ID,
			Target: own.Target, OverLimit: own.OverLimit, Skipped: own.Skipped,
		}
		if r.guarded && errors.Is(entry.Skipped, ErrUnrecognized) && catalog.ContainsHistory("", e.Body) {
			entry.Skipped = errOutOfReach
		}
		if r.guarded && entry.Skipped != nil && !errors.Is(entry.Skipped, ErrUnrecognized) {
			return nil, fmt.Errorf("%v: %w", entry, entry.Skipped)
		}
		r.add(entry)
		if changed && own.Skipped == nil {
			r.changed = true
			return r.out, nil
		}
		return nil, nil
	}
}

// targetOf returns the target of an entry. If its API is empty, the body's shape decides.
func (r *batchRun) targetOf(e *batch.Entry) (Target, error) {
	t := r.stated
	switch {
	case e.Line == 0:
		t.API = catalog.BatchAPI
	case e.URL != "":
		u, err := url.Parse(e.URL)
		if err != nil { // err is not passed on, because it quotes the URL
			return t, &codec.SyntaxError{Offset: e.Offset, Cause: "the entry's URL is malformed"}
		}
		detected, known := Detect(u)
		if !known {
			return Target{}, ErrUnrecognized
		}
		t = t.at(detected)
	default:
		if fitting, _, _ := catalog.Histories(e.Body); fitting == nil && t.API == "" {
			return Target{}, ErrUnrecognized
		}
	}
	if t.Provider == "" && !r.isPosted {
		t.Provider, _ = catalog.Maker(cmp.Or(t.Model, e.Model))
	}
	return t, nil
}

// changesOf returns a receiver that adds the entry's id and offset to each change and passes it on. It
// returns nil if nobody wants the changes.
func (r *batchRun) changesOf(e *batch.Entry) func(chain.Change) {
	if r.onChange == nil {
		return nil
	}
	return func(change chain.Change) {
		if change.CustomID = e.ID; change.Offset > 0 {
			change.Offset += e.BodyOffset
		}
		r.onChange(change)
	}
}

// add records a finished entry in the report, and tells the caller about it.
func (r *batchRun) add(entry BatchEntry) {
	common := &r.report.Target
	switch {
	case entry.Skipped != nil:
		entry.SkipReason = entry.Skipped.Error()
		if !errors.Is(entry.Skipped, ErrUnrecognized) {
			r.report.SkippedEntries = append(r.report.SkippedEntries, entry)
		}
	case !r.hasTarget:
		*common, r.hasTarget = entry.Target, true
	default:
		keepIfSame(&common.Provider, entry.Target.Provider)
		keepIfSame(&common.API, entry.Target.API)
		keepIfSame(&common.Model, entry.Target.Model)
	}
	r.report.OverLimit = max(r.report.OverLimit, entry.OverLimit)
	if r.done != nil {
		r.done(entry)
	}
}

func keepIfSame[T ~string](common *T, other T) {
	if *common != other {
		*common = ""
	}
}

// isBatch reports whether a request to u is a batch.
func isBatch(u *url.URL) bool {
	path := strings.TrimRight(u.Path, "/")
	return strings.EqualFold(path[max(len(path)-len(catalog.BatchSuffix), 0):], catalog.BatchSuffix)
}

// prepareBatch does for a batch what prepare does for one request. It switches recovery off for this
// exchange, because a provider checks the histories in a batch long after it has accepted the upload.
func (x *exchange) prepareBatch() *attempt {
	x.retries = false
	a := x.newAttempt(new(recovery.Attempt))
	run := batchRun{config: x.config, stated: x.target, report: &a.report, isPosted: true, guarded: x.guarded}
	if x.onReport != nil || x.onRefusal != nil || x.onChange != nil {
		run.onChange = func(change chain.Change) {
			if len(a.report.Changes) < limits.Changes {
				a.report.Changes = append(a.report.Changes, change)
			}
		}
	}
	out := bytes.NewBuffer(a.body.B)
	out.Grow(len(x.body.Plain()))
	err := batch.Document(out, x.body.Plain(), run.editor(x.ctx))
	if a.body.B = out.Bytes(); err != nil {
		a.report.Skipped, a.report.Changes = err, nil
	}
	x.useBody(a, err == nil && run.changed)
	return a
}
