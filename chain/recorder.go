package chain

import "strings"

// A Recorder is a Stage that writes down the turns it receives, for testing
// rules. The zero value is ready to use.
//
// Each turn is a line of its role and its blocks, with the id of a call or
// result and the text of other blocks in parentheses. A block with a signature
// ends in an asterisk, and a failed result has an exclamation mark:
//
//	assistant: thinking(Let me look.)* call(a1)
//	result(a1)!: text(No such file.)
type Recorder struct {
	Turns []string
	Ended bool
}

// ServeTurn records t.
func (r *Recorder) ServeTurn(t *Turn) error {
	var line strings.Builder
	line.WriteString(t.Role().String())
	if t.Role() == Result {
		line.WriteString("(" + t.ID().String() + ")")
	}
	if t.facts.Failed {
		line.WriteString("!")
	}
	line.WriteString(":")
	for b := range t.Blocks() {
		line.WriteString(" " + b.kind.String())
		switch {
		case b.kind&(Call|ServerCall|ServerResult) != 0:
			line.WriteString("(" + b.ID().String() + ")")
		case b.kind&(Text|Thinking|Data) != 0:
			line.WriteString("(" + b.Text().String() + ")")
		}
		if !b.Signature().Blank() {
			line.WriteString("*")
		}
	}
	r.Turns = append(r.Turns, line.String())
	return nil
}

// End records that the transcript ended.
func (r *Recorder) End() error {
	r.Ended = true
	return nil
}
