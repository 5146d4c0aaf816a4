// Package codec and the packages below it turn bytes into turns and back, one
// package for each format. A codec holds what is particular to its format, and
// makes no repair: whatever no rule touches comes out byte for byte.
//
// This package has the types that all codecs share. Most programs use the codecs through package
// provider. [Copy] runs a chain of one's own without it. A test of a rule can parse a body and stream
// it into a [chain.Recorder].
package codec

import (
	"context"
	"fmt"
	"io"

	"github.com/turnwash/turnwash/chain"
)

// The limits on input.
const (
	// DefaultMaxBytes is the size limit of a request, and of a line of a session.
	DefaultMaxBytes = 128 << 20
	// MaxBytes is the highest that the size limit can be set.
	MaxBytes = 1 << 30
	// MaxDepth is how deep arrays and objects may nest.
	MaxDepth = 4096
)

// A Run says what to do with a transcript.
type Run struct {
	Chain chain.Chain
	// OnChange receives each change. Nil means that nobody listens.
	OnChange func(chain.Change)
	// Report, unless it is nil, gets the changes of [Request.Rewrite] instead, with one allocation for them all.
	Report *chain.Report
}

// A Request is a parsed request body, or a bare list of messages. It borrows the body, is good for
// one call of Rewrite, Stream or Compose, and must then be released.
type Request interface {
	// Member returns the value at a path from the top, as [chain.Object] does.
	Member(path string) chain.Value

	// Rewrite runs the chain. If the body changes, Rewrite appends the new body to dst, passes the
	// changes to run.OnChange, and returns true. Otherwise it returns dst and false.
	Rewrite(ctx context.Context, dst []byte, run Run) (out []byte, changed bool, err error)

	// Stream runs the chain into sink.
	Stream(ctx context.Context, sink chain.Stage, run Run) error

	// Compose calls fill with a stage that accepts turns from a transcript of any format. It then
	// lets finish, which may be nil, edit the rest of the request, and appends to dst the body with those
	// turns added to its history. If they are a request's, that must not be released before.
	Compose(dst []byte, fill func(chain.Stage) error, finish func(*chain.Transcript) error) ([]byte, error)

	// Inspect lets look read the members of the request, without decoding its history.
	Inspect(look func(*chain.Transcript))

	// ReadAs switches to the format of another codec's Parse function, without parsing the body again.
	ReadAs(parse func([]byte) (Request, error)) error

	// Release ends all use of the request. A second call does nothing.
	Release()
}

// Copy reads a request from r with a codec's Parse function, runs the chain over it, and writes the result to w,
// whether or not it has changed.
func Copy(
	ctx context.Context, w io.Writer, r io.Reader, parse func([]byte) (Request, error), rules chain.Chain,
) (report chain.Report, _ error) {
	body, err := io.ReadAll(io.LimitReader(r, DefaultMaxBytes+1))
	if len(body) > DefaultMaxBytes {
		err = &LimitError{Limit: DefaultMaxBytes}
	}
	if err != nil {
		return report, err
	}
	request, err := parse(body)
	if err != nil {
		return report, err
	}
	defer request.Release()
	out, changed, err := request.Rewrite(ctx, nil, Run{Chain: rules, Report: &report})
	if err != nil {
		return report, err
	}
	if !changed {
		out = body
	}
	_, err = w.Write(out)
	return report, err
}

// A SyntaxError says where and why the input is malformed.
type SyntaxError struct {
	Line   int   // of a session, from 1; 0 in a request
	Offset int64 // in bytes, from the start of the input
	Cause  string
}

func (e *SyntaxError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
	}
	return fmt.Sprintf("byte %d: %s", e.Offset, e.Cause)
}

// A LimitError says that a request, or a line of a session, is too large.
type LimitError struct {
	Line  int // of a session, from 1; 0 for a request
	Limit int
	// Of is what there are too many of, such as "blocks", or empty for bytes.
	Of string
}

func (e *LimitError) Error() string {
	switch {
	case e.Of != "" && e.Line > 0:
		return fmt.Sprintf("line %d: more %s than the limit of %d", e.Line, e.Of, e.Limit)
	case e.Of != "":
		return fmt.Sprintf("the request has more %s than the limit of %d", e.Of, e.Limit)
	case e.Line > 0:
		return fmt.Sprintf("line %d: longer than the limit of %d bytes", e.Line, e.Limit)
	}
	return fmt.Sprintf("byte %d: the request is larger than the limit of %[1]d bytes", e.Limit)
}
