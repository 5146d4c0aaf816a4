package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/internal/span"
)

// A Request is a parsed body of a Format, and the codec that package chain calls for it.
type Request struct {
	span.Doc
	format *Format
	root   driver.Node // the whole JSON document
	top    driver.Node // the request that rules see: root, or the value at Format.CountTokens
	// Body is the object that holds the history: top, or the value of its Format.Envelope.
	Body driver.Node
	// Composing is set if new turns come from another transcript and not from rules.
	Composing bool

	tr    *chain.Transcript
	hints chain.Hints

	// The state of decoding.
	message      driver.Node // the message being decoded
	index        int32       // the index of that message in the history
	blocks       int32       // how many blocks of that message have been decoded
	depth        int         // how many inner lists deep the current block is
	blockCount   int         // how many blocks all messages have
	images       int
	historyBytes int // the size of the history in the input
	blockBytes   int // the size of the history's blocks in the input
	input        []*chain.Turn
	innerLists   []innerList

	// These are filled in only when a rule asks.
	results   Results
	indexed   bool                  // whether results is filled in
	prompt    *chain.Turn           // the system prompt, unless it is a turn of the history
	toolNames map[int64]chain.Value // the tool of each call and result, by offset

	// The state of writing.
	output       []*chain.Turn
	holdsChanges bool                 // see [driver.Source]
	claimed      map[driver.Node]bool // see Claim
	messages     []driver.Node        // see Emit
	stack        []driver.Node        // see List
}

// A request that grew beyond this size is not pooled, so that the pool does not retain its
// memory.
const maxPooledSize = 16 << 20

// requests pools each Request with its nodes and slices, which keeps allocations from growing with
// the turns.
var requests = sync.Pool{New: func() any { return new(Request) }}

func (r *Request) release() {
	if r.tr != nil {
		Driver.Close(r.tr)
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

func (r *Request) stream(ctx context.Context, sink chain.Stage, run codec.Run) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	history := r.Find(r.history())
	if kind := r.Kind(history); kind != '[' && kind != '{' && !r.format.OptionalHistory {
		offset, _ := r.Span(max(history, r.Body))
		return &codec.SyntaxError{Offset: int64(offset), Cause: `the request has no list "` + r.format.History + `"`}
	}
	r.open(ctx, run)
	if err := r.checkLimits(); err != nil {
		return err
	}
	if err := r.serve(Driver.Start(run.Chain, r.tr, sink)); err != nil {
		return r.blame(err)
	}
	return r.checkLimits()
}

func (r *Request) serve(head chain.Stage) error {
	for _, t := range r.input {
		r.ReadAhead(t.Origin.Node)
		if err := head.ServeTurn(t); err != nil {
			return err
		}
	}
	return head.End()
}

// blame handles the error of a rule that wrote malformed JSON. The scanner does not validate the
// contents of strings, so the rule may only have copied a malformed string from the input. If the
// input is malformed, blame returns the input's error instead of the rule's.
func (r *Request) blame(err error) error {
	if _, malformed := errors.AsType[*json.SyntaxError](err); !malformed {
		return err
	}
	start, _ := r.Span(r.root)
	if fault := span.Check(r.Input(), start); fault != nil {
		return fault
	}
	return err
}

// rewrite implements [codec.Request.Rewrite]. It holds the changes back until the output is
// written, and reports none if they cancel out and leave the body as it was.
func (r *Request) rewrite(ctx context.Context, dst []byte, run codec.Run) ([]byte, bool, error) {
	body := r.Input()
	r.holdsChanges = run.OnChange != nil || run.Report != nil
	if err := r.stream(ctx, (*collector)(r), run); err != nil || !r.tr.Changed() {
		return dst, false, err
	}
	out := r.write(dst, r.output)
	if err := r.checkLimits(); err != nil || bytes.Equal(out[len(dst):], body) {
		return dst, false, err
	}
	if r.Overwritten() && !isJSON(out[len(dst):]) && isJSON(body) {
		return dst, false, errors.New("a rule overwrote bytes that are not inside one string")
	}
	if run.Report != nil {
		run.Report.Changes = append(run.Report.Changes, Driver.Held(r.tr)...)
		return out, true, nil
	}
	for _, c := range Driver.Held(r.tr) {
		run.OnChange(c)
	}
	return out, true, nil
}

func isJSON(body []byte) bool { return json.Valid(jsonstring.TrimBOM(body)) }

// write appends the body with these turns as its history.
func (r *Request) write(dst []byte, turns []*chain.Turn) []byte {
	r.writeInnerLists()
	turns = r.writePrompt(turns)
	if len(turns)+len(r.input) > 0 {
		r.format.Encode(r, turns)
		holder, path := r.history()
		r.SetElements(holder, path, r.messages)
	}
	input := r.Input()
	start, end := r.Span(r.root)
	dst = append(slices.Grow(dst, r.EstimatedSize()), input[:start]...)
	return append(r.Append(dst, r.root), input[end:]...)
}

// A collector is the sink of rewrite. It may keep the turns, because a request's turns stay valid
// until Release.
type collector Request

func (c *collector) ServeTurn(t *chain.Turn) error {
	c.output = append(c.output, t)
	return nil
}

func (*collector) End() error { return nil }

// NewTurn is for package chain.
func (r *Request) NewTurn(_ driver.Document, facts chain.Facts, call *chain.Block) (driver.Origin, bool) {
	shape := r.format.shapeOfNew(facts, call)
	if shape == nil {
		return driver.Origin{}, false
	}
	if call == nil {
		return shape.Origin(&r.Doc, nil, nil), true
	}
	o := shape.Origin(&r.Doc, call.ID(), call.Name())
	for _, name := range r.format.Echoed {
		if v := call.Member(name); v.Exists() {
			r.Set(o.Node, name, v)
		}
	}
	return o, true
}

// NewText is for package chain.
func (r *Request) NewText(t *chain.Turn) driver.Origin {
	if t.Role() == chain.Assistant && r.format.ReplyText != nil {
		return r.format.ReplyText.Origin(&r.Doc, nil, nil)
	}
	return r.format.Text.Origin(&r.Doc, nil, nil)
}

// Resumed is [chain.Turn.Resumed].
func (r *Request) Resumed(t *chain.Turn) bool {
	return t == r.Latest() && t.Role() == chain.Assistant && r.format.Resumed != nil && r.format.Resumed(r)
}

// MayAnswer is [chain.Turn.MayAnswer].
func (r *Request) MayAnswer(result *chain.Turn, call *chain.Block) bool {
	return r.format.MayAnswer == nil || r.format.MayAnswer(result, call)
}

// ResultAhead is for package chain. Rules call it only for a request with a missing or late
// result, so the index is built on the first call.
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

// Overhead is [chain.Transcript.Overhead].
func (r *Request) Overhead() (outside, framing int) {
	return len(r.Input()) - r.historyBytes, r.historyBytes - r.blockBytes
}

// Images is for package chain.
func (r *Request) Images() int { return r.images }

// Crowded is false, since a request is held whole.
func (*Request) Crowded() bool { return false }

// Reread is never called, since the request is never crowded.
func (*Request) Reread(int) (*chain.Turn, error) { return nil, errors.ErrUnsupported }

// Release is never called, since a request's turns are not recycled.
func (*Request) Release(driver.Document) {}
