package wire

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// A Format is what is particular to one API's requests.
type Format struct {
	// History is the path of the list of messages.
	History string
	// Envelope is a member that, if present, holds the request proper.
	Envelope string
	// OptionalHistory is set if a request is valid without a list of messages.
	OptionalHistory bool
	// OptionalIDs is set if a result may name its tool and not its call.
	OptionalIDs bool
	// Descend is [span.Guide.Descend].
	Descend func(name []byte) bool
	// Stateful reports whether part of the history is on the server. It may be nil.
	Stateful func(*Request) bool

	// Decode makes turns of one message, with [Request.Turn] and [Request.Block].
	Decode func(r *Request, message chain.Node)
	// Encode makes messages of turns, with [Request.Emit].
	Encode func(r *Request, turns []*chain.Turn)

	// Message is the shape of a new turn that is not a result.
	Message func(chain.Role) *Shape
	// Result is the shape of a new result, or nil if the call takes none. The
	// call is nil for a result from another format.
	Result func(call *chain.Block, failed bool) *Shape
	// Text is the shape of a new text block.
	Text func(chain.Role) *Shape
}

// A Request implements [codec.Request] and [chain.Codec] for a Format.
type Request struct {
	span.Doc
	format *Format
	root   chain.Node
	// Body is the root, or what its envelope holds.
	Body chain.Node

	tr      *chain.Transcript
	hints   chain.Hints
	message chain.Node // being decoded
	index   int32      // of that message
	blocks  int32      // of it so far
	images  int
	results Results
	indexed bool

	composing bool

	input, output []*chain.Turn
	messages      []chain.Node
	stack         []chain.Node
}

// maxPooledSize keeps one huge request from pinning its memory.
const maxPooledSize = 16 << 20

var requests = sync.Pool{New: func() any { return new(Request) }}

// BOM is the byte order mark of UTF-8, which editors put before JSON.
const BOM = "\ufeff"

// Parse scans a request body.
func (f *Format) Parse(body []byte) (codec.Request, error) {
	if len(body) > codec.MaxBytes {
		return nil, &codec.LimitError{Limit: codec.MaxBytes}
	}
	r, _ := requests.Get().(*Request)
	r.Reset(body)
	start := len(body) - len(bytes.TrimPrefix(body, []byte(BOM)))
	root, err := r.Parse(start, len(body), span.Guide{Descend: f.Descend})
	if err == nil && r.Kind(root) != '{' {
		err = &codec.SyntaxError{Offset: int64(start), Cause: "a request must be a JSON object"}
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	r.format, r.root, r.Body = f, root, root
	if inner := r.Get(root, f.Envelope); f.Envelope != "" && r.Kind(inner) == '{' {
		r.Body = inner
	}
	return r, nil
}

// Release implements [codec.Request].
func (r *Request) Release() {
	if r.tr != nil {
		r.tr.Close()
	}
	if r.Size() > maxPooledSize {
		return
	}
	r.Reset(nil)
	r.results.Reset()
	*r = Request{
		Doc: r.Doc, results: r.results,
		input: r.input[:0], output: r.output[:0], messages: r.messages[:0], stack: r.stack[:0],
	}
	requests.Put(r)
}

// Member implements [codec.Request].
func (r *Request) Member(path string) chain.Value { return r.Doc.Member(r.root, path) }

// Stream implements [codec.Request].
func (r *Request) Stream(ctx context.Context, sink chain.Stage, run codec.Run) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	history := r.Get(r.Body, r.format.History)
	if kind := r.Kind(history); kind != '[' && kind != '{' && !r.format.OptionalHistory {
		offset, _ := r.Span(max(history, r.Body))
		return &codec.SyntaxError{Offset: int64(offset), Cause: `the request has no list "` + r.format.History + `"`}
	}
	r.open(ctx, run)
	head := run.Chain.Then(r.tr, sink)
	for _, t := range r.input {
		if err := head.ServeTurn(t); err != nil {
			return err
		}
	}
	return head.End()
}

// Rewrite implements [codec.Request].
func (r *Request) Rewrite(ctx context.Context, dst []byte, run codec.Run) ([]byte, bool, error) {
	if err := r.Stream(ctx, (*collector)(r), run); err != nil || !r.tr.Changed() {
		return dst, false, err
	}
	return r.write(dst, r.output), true, nil
}

// write appends the body with these turns as its history.
func (r *Request) write(dst []byte, turns []*chain.Turn) []byte {
	if len(turns)+len(r.input) > 0 {
		r.format.Encode(r, turns)
		r.SetElements(r.Body, r.format.History, r.messages)
	}
	input := r.Input()
	start, end := r.Span(r.root)
	dst = append(slices.Grow(dst, len(input)+r.Added()), input[:start]...)
	return append(r.Append(dst, r.root), input[end:]...)
}

// collector is the sink of a rewrite. A request's turns last until Release.
type collector Request

func (c *collector) ServeTurn(t *chain.Turn) error {
	c.output = append(c.output, t)
	return nil
}

func (*collector) End() error { return nil }

// NewTurn implements [chain.Codec].
func (r *Request) NewTurn(_ chain.Document, role chain.Role, call *chain.Block) (chain.Origin, bool) {
	if role != chain.Result {
		return r.format.Message(role).Origin(&r.Doc, nil, nil), true
	}
	shape := r.format.Result(call, true)
	if shape == nil {
		return chain.Origin{}, false
	}
	return shape.Origin(&r.Doc, call.ID(), call.Name()), true
}

// NewText implements [chain.Codec].
func (r *Request) NewText(t *chain.Turn) chain.Origin {
	return r.format.Text(t.Role()).Origin(&r.Doc, nil, nil)
}

// ResultAhead implements [chain.Codec].
// A sound request never asks, so the index is built on the first call.
func (r *Request) ResultAhead(key chain.Value, seq int) bool {
	if !r.indexed {
		r.indexed = true
		for seq, t := range r.input {
			if t.Role() != chain.Result {
				continue
			}
			r.results.Add(t.ID(), seq)
			if r.format.OptionalIDs {
				r.results.Add(t.Name(), seq)
			}
		}
	}
	return r.results.After(key, seq)
}

// Images implements [chain.Codec].
func (r *Request) Images() int { return r.images }
