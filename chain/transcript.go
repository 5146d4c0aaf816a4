package chain

import (
	"context"
	"encoding/json"
	"iter"
	"strings"

	"github.com/turnwash/turnwash/internal/driver"
)

// A Transcript is one request or session on its way through a chain. Its
// members are those at the top of the request, or of the session's header.
type Transcript struct {
	element
	ctx       context.Context
	codec     codec
	source    driver.Source
	onChange  func(Change)
	changes   int
	cut       int  // the Cut of the next change
	roles     Role // of the turns decoded so far
	kinds     Kind
	referring bool // the history refers to items that the server has stored

	latest      Change
	reason      string          // of the latest change
	names       strings.Builder // the buffer of copyName
	callsListed bool            // whether runBuffers.calls has been filled in this run

	*runBuffers
	running *link
	idle    link // what is running before any rule has started
	sink    Stage
	lastSeq int // the highest Seq that has reached the sink, among turns that no rule has made or moved
	prompt  *Turn
	gone    []element // see Removed
	err     error     // the first failure, which ends the run
}

// Context returns the context of the run.
func (tr *Transcript) Context() context.Context { return tr.ctx }

// IsSession reports whether tr is a stored session and not a request.
func (tr *Transcript) IsSession() bool { return tr.source.Input == nil }

// IsList reports whether tr is a bare list of messages. It then has no members, and its system prompt is the
// first message.
func (tr *Transcript) IsList() bool { return tr.source.List }

// Stateful reports whether part of the history is stored on the server. A result may then answer a
// call that is not in the request.
func (tr *Transcript) Stateful() bool { return tr.source.Stateful || tr.referring }

// ForgetReferences tells the transcript that the caller is dropping all references to items stored
// on the server. From then on, those references do not make Stateful true.
func (tr *Transcript) ForgetReferences() { tr.referring = false }

// Images returns the number of images in the input.
func (tr *Transcript) Images() int { return tr.codec.Images() }

// Overhead returns how many bytes of a request are outside its history, and how many are inside the
// history but in no block. These two and the [Turn.Size] of every turn add up to the size of the
// request.
func (tr *Transcript) Overhead() (outside, framing int) { return tr.codec.Overhead() }

// SystemPrompt returns the system prompt of a request as a turn, which may be read and edited until
// the run ends. The turn is empty if the request has no prompt, and nil for a session. In formats
// that keep the prompt in the history, it is the first message.
func (tr *Transcript) SystemPrompt() *Turn {
	if tr.prompt == nil {
		tr.prompt = tr.codec.SystemPrompt()
	}
	return tr.prompt
}

// MayHold reports whether the input can have a turn with one of the roles, or a block of one of the
// kinds. It is exact for a request, and always true for a session. It ignores what earlier rules
// add, which can be turns of any role and text blocks, but no other kind of block.
func (tr *Transcript) MayHold(roles Role, kinds Kind) bool {
	return tr.IsSession() || tr.roles&roles != 0 || tr.kinds&kinds != 0
}

// Removed iterates over the JSON that rules have so far dropped from a request or replaced, with its place.
// It is for reading only.
func (tr *Transcript) Removed() iter.Seq2[Place, Object] {
	return func(yield func(Place, Object) bool) {
		for i := 0; i < len(tr.gone) && yield(tr.gone[i].Place(), tr.gone[i].Object()); i++ {
		}
	}
}

// noteRemoved adds e to what [Transcript.Removed] lists.
func (e *element) noteRemoved() {
	if !e.tr.IsSession() {
		e.tr.gone = append(e.tr.gone, *e)
	}
}

// Changed reports whether any rule has changed anything so far.
func (tr *Transcript) Changed() bool { return tr.changes > 0 }

// ResultAhead reports whether the input may hold a result for a call after the
// turn numbered seq. The key is the call's id or, if ids are missing, its name.
func (tr *Transcript) ResultAhead(key Value, seq int) bool {
	return tr.codec.ResultAhead(key, seq)
}

// Input returns the body of a request as it came, and nil for a session.
func (tr *Transcript) Input() []byte { return tr.source.Input }

// Overwrite replaces len(with) bytes of a request's Input, starting at offset. The bytes must all
// be inside one JSON string. The buffer that the request was parsed from is not modified.
func (tr *Transcript) Overwrite(offset int, with []byte, reason string) {
	input := tr.Input()
	if offset < 0 || offset > len(input)-len(with) || !json.Valid([]byte(`"`+string(with)+`"`)) {
		tr.fail("overwrote bytes with others that do not fit a string of the request")
		return
	}
	if string(input[offset:][:len(with)]) == string(with) {
		return
	}
	tr.Origin.Doc.Overwrite(offset, with)
	tr.record(subject{}, Rewritten, Place{Offset: int64(offset), Message: -1, Block: -1}, reason)
}

// NewTurn returns a system, user or assistant turn with this text, or without any block if text is
// empty. The caller owns the turn. The report gives the insertion the place of the last turn that
// the running rule received.
func (tr *Transcript) NewTurn(role Role, text, reason string) *Turn {
	role = tr.writable(role)
	o, _ := tr.codec.NewTurn(nil, Facts{Role: role}, nil)
	t := tr.insertTurn(&o, Facts{Role: role}, tr.running.place, text)
	t.record(Inserted, reason)
	return t
}

// NewResult returns a failed result with this text, for a call that is not in the request but in the part of
// the history that the server stores. The caller owns the turn.
func (tr *Transcript) NewResult(id Value, text, reason string) *Turn {
	o, _ := tr.codec.NewTurn(nil, standIn, nil)
	t := tr.insertTurn(&o, standIn, tr.running.place, text)
	t.store(FieldID, id)
	t.record(Inserted, reason)
	return t
}

// writable returns the role that a new or recast turn gets: the given role if the format can write
// such a message, and otherwise User.
func (tr *Transcript) writable(role Role) Role {
	if role == Assistant || role == System && !tr.source.NoSystemRole {
		return role
	}
	return User
}

func (tr *Transcript) insertTurn(o *driver.Origin, facts Facts, place Place, text string) *Turn {
	t := tr.newTurn(facts)
	t.Origin, t.place, t.placed, t.holder = *o, place, true, tr.running
	t.Origin.Reshaped = true
	if text != "" || facts.Role == Result {
		t.link(t.newText(text), nil)
	}
	return t
}
