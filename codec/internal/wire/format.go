package wire

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/prose"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/internal/limits"
	"github.com/turnwash/turnwash/internal/span"
)

// A Format is what is particular to one API's requests.
type Format struct {
	// History is the path of the list of messages.
	History string
	// Envelope is the name of a member that, if present, holds the actual request.
	Envelope string
	// CountTokens is the path at which a request to count tokens holds the request to be counted.
	// If the path is present, rules see only that inner request.
	CountTokens string
	// Members lists the members of a message that Decode reads.
	Members []string
	// Ignored lists the members of a message that mean nothing to the model. A member in neither
	// list is unknown; see [chain.Turn.HasUnknown].
	Ignored []string
	// Echoed lists the members that a new result copies from its call.
	Echoed []string
	// OptionalHistory is set if a request is valid without a list of messages.
	OptionalHistory bool
	// OptionalIDs is set if a result may be matched to its call by the tool's name, without an id.
	OptionalIDs bool
	// ItemReplies is set if an assistant turn is a run of items, and not one message.
	ItemReplies bool
	// Grouped, TextAfterResults and NoSystemRole are copied to [driver.Source].
	Grouped, TextAfterResults, NoSystemRole bool
	// Prompt says where the system prompt is.
	Prompt Prompt
	// Vocabulary says which strings are not text.
	Vocabulary *prose.Vocabulary
	// Unlink removes a block's reference to the reasoning before it. It may be nil.
	Unlink func(b *chain.Block, reason string)
	// Stateful reports whether part of the history is on the server. It may be nil.
	Stateful func(*Request) bool
	// Resumed reports whether the request resumes its last turn. It may be nil.
	Resumed func(*Request) bool
	// MayAnswer is [chain.Turn.MayAnswer]. Nil means that all results are alike.
	MayAnswer func(result *chain.Turn, call *chain.Block) bool

	// Decode turns one message into turns and blocks, by calling [Request.Turn] and
	// [Request.Block].
	Decode func(r *Request, message driver.Node)
	// Nested returns the shape of a block inside another; see [Paths.Nested].
	Nested func(*Request, driver.Node) *Shape
	// Encode writes the turns as messages, by calling [Request.Emit].
	Encode func(r *Request, turns []*chain.Turn)

	// Message returns the shape of a new turn that is not a result.
	Message func(chain.Role) *Shape
	// Result and Text are the shapes of a new result and a new text block. FailedResult and ReplyText are for a
	// format that writes a failure, or the assistant's text, in another way.
	Result, FailedResult, Text, ReplyText *Shape
	// ResultFor, if it is set, returns the shape of a new result for a call, or nil if none can be made.
	ResultFor func(call *chain.Block) *Shape
}

// shapeOfNew returns the shape of a new turn, or nil if it is a result that cannot be made. The call may be nil.
func (f *Format) shapeOfNew(facts chain.Facts, call *chain.Block) *Shape {
	switch {
	case facts.Role != chain.Result:
		return f.Message(facts.Role)
	case call != nil && f.ResultFor != nil:
		return f.ResultFor(call)
	case facts.Failed:
		return cmp.Or(f.FailedResult, f.Result)
	}
	return f.Result
}

func (f *Format) shapeOfText(*chain.Block) *Shape { return f.Text }

// Parse scans a request body.
func (f *Format) Parse(body []byte) (codec.Request, error) {
	if len(body) > codec.MaxBytes {
		return nil, &codec.LimitError{Limit: codec.MaxBytes}
	}
	r, _ := requests.Get().(*Request)
	r.Reset(body)
	start := len(body) - len(jsonstring.TrimBOM(body))
	root, err := r.Parse(start, len(body), span.Guide{Descend: holdsHistory})
	if err == nil && r.Kind(root) != '{' && !r.isMessages(root) {
		err = &codec.SyntaxError{Offset: int64(start), Cause: "a request must be a JSON object, or a list of messages"}
	}
	if r.Full() {
		r.release()
		return nil, tooMany("JSON values", limits.Values)
	}
	if err != nil {
		r.release()
		return nil, err
	}
	r.root = root
	r.bind(f)
	return &handle{r}, nil
}

// historyMembers are those in which some format keeps turns or blocks. All formats are indexed alike, so that a
// request need not be scanned again once its format is known. Below the top, "input" holds a call's arguments.
var historyMembers = strings.Fields("content parts tool_calls function functionCall functionResponse toolUse " +
	"toolResult output result source image images image_url inlineData reasoning_details reasoningContent " +
	"reasoningText function_call function_response inline_data messages contents request system tools")

func holdsHistory(name []byte, depth int) bool {
	return slices.Contains(historyMembers, string(name)) || depth == 1 && string(name) == "input"
}

// bind makes r a request of the format f.
func (r *Request) bind(f *Format) {
	root := r.root
	r.format, r.top, r.Body = f, root, root
	if inner := r.Find(root, f.CountTokens); r.Kind(inner) == '{' {
		r.top, r.Body = inner, inner
	}
	if inner := r.Get(root, f.Envelope); f.Envelope != "" && r.Kind(inner) == '{' {
		r.Body = inner
	}
}

// isMessages reports whether n is a list that is empty or starts with an object.
func (r *Request) isMessages(n driver.Node) bool {
	return r.Kind(n) == '[' && (r.Childless(n) || r.Kind(r.Next(n, 0)) == '{')
}

func (r *Request) isList() bool { return r.Kind(r.root) == '[' }

// history returns where the list of messages is, as the node that holds it and a path.
func (r *Request) history() (driver.Node, string) {
	if r.isList() {
		return r.root, ""
	}
	return r.Body, r.format.History
}

// A handle is the [codec.Request] that a caller holds. The Request behind it is pooled, so Release
// clears the pointer: a later call on the handle then cannot reach another caller's request.
type handle struct{ r *Request }

var errSpent = errors.New("the request has already been run or released")

func (h *handle) spent() bool { return h.r == nil || h.r.tr != nil }

func (h *handle) Release() {
	if r := h.r; r != nil {
		h.r = nil
		r.release()
	}
}

func (h *handle) Member(path string) chain.Value {
	if h.r == nil {
		return nil
	}
	return h.r.Member(h.r.top, path)
}

func (h *handle) Inspect(look func(*chain.Transcript)) {
	if r := h.r; r != nil {
		source := driver.Source{Doc: &r.Doc, Root: r.top, Input: r.Input(), List: r.isList()}
		tr := Driver.Open(context.Background(), r, source, nil)
		defer Driver.Close(tr)
		look(tr)
	}
}

func (h *handle) ReadAs(parse func([]byte) (codec.Request, error)) error {
	empty, err := parse([]byte("{}"))
	other, ok := empty.(*handle)
	if !ok || h.spent() {
		return cmp.Or(err, errSpent)
	}
	h.r.bind(other.r.format)
	other.Release()
	return nil
}

func (h *handle) Stream(ctx context.Context, sink chain.Stage, run codec.Run) error {
	if h.spent() {
		return errSpent
	}
	return h.r.stream(ctx, sink, run)
}

func (h *handle) Rewrite(ctx context.Context, dst []byte, run codec.Run) ([]byte, bool, error) {
	if h.spent() {
		return dst, false, errSpent
	}
	return h.r.rewrite(ctx, dst, run)
}
