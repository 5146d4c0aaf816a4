package mw

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// ToolLabels introduce a call or result that has to be sent as text.
type ToolLabels struct{ Call, Result string }

// MisplacedCalls renders calls as text in turns that are not the assistant's.
func MisplacedCalls(labels ToolLabels) chain.Middleware {
	return chain.EachBlock(chain.User|chain.System, chain.Call, func(b *chain.Block) {
		labels.callAsText(b, "the call is not in an assistant turn; render it as text")
	})
}

// ToolsAsText renders every call and result as text, for a request that may not
// hold any.
//
//go:noinline
func ToolsAsText(labels ToolLabels) chain.Middleware {
	const reason = "the target takes no tool use in this request; render it as text"
	return chain.EachTurn(chain.Assistant|chain.Result, func(t *chain.Turn) {
		if t.Role() == chain.Result {
			labels.resultAsText(t, reason)
		}
		for b := range t.Blocks() {
			switch {
			case b.Kind() == chain.Call:
				labels.callAsText(b, reason)
			case b.Kind()&(chain.ServerCall|chain.ServerResult) != 0:
				b.ReplaceWithText(labels.Result+" "+string(b.Member("")), reason)
			}
		}
	})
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

// resultAsText makes a user turn of a result, and keeps all that it holds.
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

// describe quotes a name and id, so that neither can pose as other text.
func describe(name, id chain.Value) (text string) {
	if !name.Blank() {
		text += fmt.Sprintf(" tool=%q", name.Bytes())
	}
	if !id.Blank() {
		text += fmt.Sprintf(" id=%q", id.Bytes())
	}
	return text
}
