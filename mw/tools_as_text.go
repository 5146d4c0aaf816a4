package mw

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// ToolLabels introduce a call or result that has to be sent as text.
type ToolLabels struct{ Call, Result string }

// withDefaults fills in the labels that are empty.
func (l ToolLabels) withDefaults() ToolLabels {
	texts := Placeholders{ToolCall: l.Call, ToolOutput: l.Result}.WithDefaults()
	return ToolLabels{texts.ToolCall, texts.ToolOutput}
}

// MisplacedCalls renders calls as text in turns that are not the assistant's.
func MisplacedCalls(labels ToolLabels) chain.Middleware {
	labels = labels.withDefaults()
	return chain.EachBlock(chain.User|chain.System, chain.Call, func(b *chain.Block) {
		labels.callAsText(b, "the call is not in an assistant turn; render it as text")
	})
}

// ToolsAsText renders every call and result as text, for a target that accepts no tool use in this
// request.
func ToolsAsText(labels ToolLabels) chain.Middleware {
	return chain.EachTurn(chain.Assistant|chain.Result, labels.withDefaults().toolsAsText)
}

func (l ToolLabels) toolsAsText(t *chain.Turn) {
	const reason = "the target takes no tool use in this request; render it as text"
	if t.Role() == chain.Result {
		l.resultAsText(t, reason)
	}
	for b := range t.Blocks() {
		switch {
		case b.Kind() == chain.Call:
			l.callAsText(b, reason)
		case b.Kind()&(chain.ServerCall|chain.ServerResult) != 0:
			b.ReplaceWithText(l.Result+" "+string(b.Member("")), reason)
		}
	}
}

func (l ToolLabels) callAsText(b *chain.Block, reason string) {
	name, arguments := b.Name(), b.Arguments().String()
	if !b.Holds(chain.FieldName) {
		name = chain.Quote(strings.TrimSuffix(b.Member("type").String(), "_call"))
	}
	if !b.Holds(chain.FieldArguments) {
		arguments = readable(b.Member(""))
	}
	b.ReplaceWithText(fmt.Sprintf("%s%s %s", l.Call, describe(name, b.ID()), arguments), reason)
}

// resultAsText turns a result into a user turn that starts with a label and keeps all its content.
func (l ToolLabels) resultAsText(t *chain.Turn, reason string) {
	label := l.Result + describe(t.Name(), t.ID())
	if t.Facts().Failed {
		label += " failed"
	}
	t.Recast(chain.User, reason)
	for b := range t.Blocks() {
		switch {
		case b.Kind() == chain.Data:
			b.ReplaceWithText(string(b.Text()), reason)
		case b.Kind()&(chain.Text|chain.Image|chain.File) == 0:
			b.ReplaceWithText(string(b.Member("")), reason)
		}
	}
	t.PrependText(label, "the text is a tool's output; label it so")
}

// describe formats a tool name and a call id for a label. Both are quoted, so that they cannot pose as
// other text.
func describe(name, id chain.Value) (text string) {
	if !name.Blank() {
		text += fmt.Sprintf(" tool=%q", name.Bytes())
	}
	if !id.Blank() {
		text += fmt.Sprintf(" id=%q", id.Bytes())
	}
	return text
}
