package chain

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/internal/limits"
)

// A Report lists what a run changed. It owns its memory and holds no text of
// the transcript, only the ids of calls and the names of tools.
type Report struct {
	Changes []Change `json:"changes"`
}

// Changed reports whether the run changed anything.
func (r Report) Changed() bool { return len(r.Changes) > 0 }

// Faults returns how many of the changes mend a fault; see [Change.Fault].
func (r Report) Faults() (n int) {
	for i := range r.Changes {
		if r.Changes[i].Fault {
			n++
		}
	}
	return n
}

// Cut returns how many bytes of the conversation the budget rules removed in total.
func (r Report) Cut() (bytes int) {
	for _, c := range r.Changes {
		bytes += c.Cut
	}
	return bytes
}

// A Change is one edit by one rule.
type Change struct {
	Rule    string `json:"rule"`
	Action  Action `json:"action"`
	Problem string `json:"problem"` // what is wrong
	Fix     string `json:"fix"`     // what is done about it
	Place
	// Cut is how many bytes of the conversation a budget rule removed and replaced with a note.
	Cut int `json:"cut,omitempty"`
	// CallID and Tool identify the call, if the change is to a tool call or its result. They are as
	// the rule found them, cut to 128 bytes. They are empty if the transcript lacks them.
	CallID string `json:"callId,omitempty"`
	Tool   string `json:"tool,omitempty"`
	// Fault is set if the change mends something that the target is known to refuse. Any
	// other change is tidying.
	Fault bool `json:"fault,omitempty"`
	// CustomID identifies the request if it is part of a batch, in which case Offset counts from
	// the start of the batch. It is cut to 128 bytes, with U+FFFD for each unprintable character.
	CustomID string `json:"customId,omitempty"`
}

// String gives the change as a linter would, on one line.
func (c Change) String() string {
	text := fmt.Sprintf("%v: %s: %s", c.Place, c.Rule, c.Problem)
	if c.CustomID != "" {
		text = fmt.Sprintf("custom_id %q, %s", c.CustomID, text)
	}
	if c.Fix != "" {
		text += "; " + c.Fix
	}
	return text
}

// An Action is the kind of a change.
type Action string

// The actions.
const (
	Dropped   Action = "drop"
	Inserted  Action = "insert"
	Moved     Action = "move"
	Merged    Action = "merge"
	Converted Action = "convert"
	Rewritten Action = "rewrite"
)

// A Place is a position in the input. A turn or block that a rule inserts has the place of the
// input that it was inserted for: a stand-in result has the place of its call.
type Place struct {
	// Offset is where the block, turn or session line starts, in bytes.
	Offset int64 `json:"offset"`
	// Line is the line of a session, from 1. It is 0 in a request.
	Line int32 `json:"line,omitempty"`
	// Message is the index in the history, from 0, or -1 outside it.
	Message int32 `json:"message"`
	// Block is the index in the message, from 0, or -1 for the whole message.
	Block int32 `json:"block"`
}

// String names the place for a person.
func (p Place) String() string {
	var text string
	switch {
	case p.Line > 0:
		text = fmt.Sprintf("line %d", p.Line)
	case p.Message >= 0:
		text = fmt.Sprintf("message %d", p.Message)
	case p.Offset > 0:
		return fmt.Sprintf("byte %d", p.Offset)
	default:
		return "request"
	}
	if p.Block >= 0 {
		text += fmt.Sprintf(", block %d", p.Block)
	}
	return text
}

// CountCut adds bytes to the [Change.Cut] of the next change that is reported.
func (tr *Transcript) CountCut(bytes int) { tr.cut += max(bytes, 0) }

// MarkFaults says whether the changes that the running rule makes from now on mend faults; see [Rule.Fault].
func (tr *Transcript) MarkFaults(on bool) { tr.running.faults = on }

// record counts a change against the limit, and passes it to the listener if there is one.
func (tr *Transcript) record(about subject, action Action, place Place, reason string) {
	cut := tr.cut
	tr.changes, tr.cut = tr.changes+1, 0
	if action == Inserted {
		tr.changes += 3 // an insertion counts as four changes, because it takes more memory
	}
	if tr.changes > limits.Changes {
		tr.abort(tr.source.TooManyChanges)
	}
	if !tr.isHeard() || tr.err != nil {
		return
	}
	// Many changes in a row have one reason, and a result's change has the id and the tool of its call's.
	c := &tr.latest
	if reason != tr.reason {
		tr.reason = reason
		c.Problem, c.Fix, _ = strings.Cut(reason, "; ")
	}
	tr.copyName(&c.CallID, about.id)
	tr.copyName(&c.Tool, about.tool)
	c.Rule, c.Action, c.Place, c.Cut = tr.running.rule.Name, action, place, cut
	c.Fault = tr.running.faults || tr.running.rule.Fault
	if tr.source.HoldsChanges {
		tr.held = append(tr.held, *c)
	} else {
		tr.onChange(*c)
	}
}

func (tr *Transcript) isHeard() bool { return tr.source.HoldsChanges || tr.onChange != nil }
