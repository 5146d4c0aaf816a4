package chain

import (
	"iter"
)

// A Role says who a turn is from. Roles combine with | into sets.
type Role uint8

// The roles.
const (
	System Role = 1 << iota
	User
	Assistant
	Result    // the result of one tool call
	OtherRole // anything else, such as a session's summaries
	AnyRole   = System | User | Assistant | Result | OtherRole
)

// String returns the name of a single role.
func (r Role) String() string {
	switch r {
	case System:
		return "system"
	case User:
		return "user"
	case Assistant:
		return "assistant"
	case Result:
		return "result"
	}
	return "other"
}

type state uint8

const (
	live    state = iota // in the chain
	retired              // dropped, merged into another turn, or passed to the sink
	parked               // a placeholder in a Queue, for turns that will be read again
)

// A Turn is what one party said, or the result of one call. A wire message
// with several results is several turns, and a run of Responses items is one.
// The package documentation says how long a Turn may be used.
type Turn struct {
	element
	facts Facts

	first, last *Block
	dropped     *Block // the dropped blocks, linked by prev, kept until the turn is recycled
	kinds       Kind   // the kinds of the blocks
	stale       bool   // kinds may include the kinds of removed blocks

	state  state
	edited bool // a rule has changed the turn in any way
	placed bool // see [Turn.Placed]

	call   *Block // the call that a result answers
	holder *link  // the rule that received or created the turn last
	next   *Turn  // the next turn in a Queue or a free list
	parked int    // how many turns of the input a parked turn stands for
}

// Transcript returns the transcript that t belongs to.
func (t *Turn) Transcript() *Transcript { return t.tr }

// Role returns who t is from.
func (t *Turn) Role() Role { return t.facts.Role }

// Facts returns what the codec, or the caller's hints, say about t.
func (t *Turn) Facts() Facts { return t.facts }

// Message returns the wire message that holds t. It is t's own JSON except for
// a result that is a block of a larger message.
func (t *Turn) Message() Object { return t.message() }

// ID returns the id of the call that a result answers.
func (t *Turn) ID() Value { return t.field(FieldID) }

// Name returns the name of a result's tool, where the format records it in the
// result. [Turn.Tool] has it in every format.
func (t *Turn) Name() Value { return t.field(FieldName) }

// Tool returns the name of the tool that a result is from. It is empty for other turns, and for a
// result that does not name its tool and whose call is not in the transcript.
func (t *Turn) Tool() string {
	if t.Role() != Result {
		return ""
	}
	if name := t.Name(); !name.Blank() {
		return name.String()
	}
	return t.tr.codec.ToolName(t).String()
}

// MayAnswer reports whether the result t has the right type for call. In the Responses API, for
// example, a "shell_call_output" cannot answer a "function_call".
func (t *Turn) MayAnswer(call *Block) bool { return t.tr.codec.MayAnswer(t, call) }

// Pair records that the result t answers call, so that later rules can ask [Turn.Call]. It does not
// change the output.
func (t *Turn) Pair(call *Block) {
	if !t.tr.IsSession() { // a session's blocks are recycled during the run
		t.call = call
	}
}

// Call returns the call that a result was paired with, or nil. It is always nil in a session. The
// call has already been passed on to a later stage, so it may be read but not edited.
func (t *Turn) Call() *Block { return t.call }

// Size returns how many bytes of JSON the blocks of t take.
func (t *Turn) Size() (size int) {
	for b := t.first; b != nil; b = b.next {
		size += b.Size()
	}
	return size
}

// Placed reports whether a rule made t or moved it.
func (t *Turn) Placed() bool { return t.placed }

// Emptied reports whether rules have left t without any block.
func (t *Turn) Emptied() bool { return t.first == nil && t.Origin.Reshaped }

// HasUnknown reports whether the message of t has a member that its codec does not know, such as a
// setting or a list of tools. The message may exist only to carry that member, so such a turn does
// not count as empty.
func (t *Turn) HasUnknown() bool { return t.tr.codec.HasUnknown(t) }

// Resumed reports whether t is the last assistant turn of a request that asks the model to resume
// an interrupted reply. Such a turn is not a prefill, and must be sent unfinished, as it is.
func (t *Turn) Resumed() bool { return t.tr.codec.Resumed(t) }

// Empty reports whether t has neither a block nor an unknown member.
func (t *Turn) Empty() bool { return t.first == nil && !t.HasUnknown() }

// First returns the first block, or nil.
func (t *Turn) First() *Block { return t.first }

// Last returns the last block, or nil.
func (t *Turn) Last() *Block { return t.last }

// Blocks iterates over the blocks. The loop may drop or move the block it is at.
func (t *Turn) Blocks() iter.Seq[*Block] { return t.BlocksOf(AnyKind) }

// BlocksOf is like Blocks, for the blocks of these kinds.
func (t *Turn) BlocksOf(kinds Kind) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for b, last := t.first, t.last; b != nil; {
			next := b.next
			if b.kind&kinds != 0 && !yield(b) || b == last {
				return
			}
			b = next
		}
	}
}

// AllBlocks is like Blocks, but also yields the blocks of each [Block.Inner], before the block that
// holds them.
func (t *Turn) AllBlocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) { t.walk(yield) }
}

func (t *Turn) walk(yield func(*Block) bool) bool {
	for b := range t.Blocks() {
		if b.inner != nil && !b.inner.walk(yield) || !yield(b) {
			return false
		}
	}
	return true
}

// Has reports whether t holds a block of one of the kinds. The first call after a block was removed or replaced
// reads all the others, so do not call it for each block that a loop edits.
func (t *Turn) Has(kinds Kind) bool {
	if t.stale {
		t.recount()
	}
	return t.kinds&kinds != 0
}

func (t *Turn) recount() {
	t.kinds, t.stale = 0, false
	for b := t.first; b != nil; b = b.next {
		t.kinds |= b.kind
	}
}

func (e *element) message() Object {
	if e.Origin.Message == 0 {
		return e.Object()
	}
	return Object{e, e.Origin.Message}
}

// link inserts b into t before the given block, or at the end if that block is nil.
func (t *Turn) link(b, before *Block) {
	b.turn, b.next, b.prev = t, before, t.last
	if before != nil {
		b.prev, before.prev = before.prev, b
	} else {
		t.last = b
	}
	if b.prev != nil {
		b.prev.next = b
	} else {
		t.first = b
	}
	t.kinds |= b.kind
}

func (t *Turn) unlink(b *Block) {
	if b.prev != nil {
		b.prev.next = b.next
	} else {
		t.first = b.next
	}
	if b.next != nil {
		b.next.prev = b.prev
	} else {
		t.last = b.prev
	}
	t.stale, t.Origin.Reshaped, t.edited = true, true, true
}
