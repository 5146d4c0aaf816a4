package chain

import "context"

// A Field is a part of a turn or block, such as its text or its id, that each format keeps at a
// path of its own. See [Block.Holds].
type Field uint8

// The fields. A result turn has FieldID and FieldName; the rest are for blocks.
const (
	FieldText      Field = iota // also the value of a Data block, and an image's base64
	FieldID                     // of a call
	FieldName                   // of a tool, or an image's media type
	FieldArguments              // of a call
	FieldSignature
)

// Facts are what the input says about a turn.
type Facts struct {
	// Seq rises with each turn of the input.
	Seq  int
	Role Role
	Stop Stop

	Failed           bool // a result that reports an error
	BeforeCompaction bool // written before the history was compacted
	OtherModel       bool // written by another model than the target
	Reasoned         bool // had reasoning in the input, even if a rule has removed it since
	Attached         bool // in one wire message with the turn before it
	BeforeResult     bool // user content with a result after it in its wire message
	InAssistant      bool // a result inside a wire message that is not the user's
	Running          bool // a partial result: more results for the same call may follow
	Standalone       bool // a result that needs no call

	// Only sessions record the following.
	Synthetic bool // a user turn that the agent wrote, and not the user
	Summary   bool // a user turn that stands for the turns which a compaction removed
	Withheld  Kind // the kinds of block that the agent stores in the turn, but no longer sends
}

// Stop says why an assistant turn ended. Only sessions record it.
type Stop uint8

// The reasons for a turn to end.
const (
	StopNormal Stop = iota
	StopLength
	StopError
	StopAborted
)

// Interrupted reports whether the turn ended in an error or was aborted.
func (s Stop) Interrupted() bool { return s == StopError || s == StopAborted }

// Hints give the rules facts that a session records but a request does not. Each hint is a number
// of messages, counted from the start of the request's history.
type Hints struct {
	// BeforeCompaction is how many messages were written before the history was last compacted.
	// Compaction invalidates the signatures of their thinking.
	BeforeCompaction int
	// OtherModel is how many messages were written before the conversation was
	// switched to the model that the request is for.
	OtherModel int
}

type hintsKey struct{}

// WithHints returns a context that carries the hints for one request.
func WithHints(ctx context.Context, hints Hints) context.Context {
	return context.WithValue(ctx, hintsKey{}, hints)
}

// Hints returns the hints in the run's context.
func (tr *Transcript) Hints() Hints {
	hints, _ := tr.ctx.Value(hintsKey{}).(Hints)
	return hints
}
