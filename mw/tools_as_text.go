package mw

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// MisplacedCalls renders calls as text in turns that are not the assistant's.
func MisplacedCalls(texts Placeholders) chain.Middleware {
	texts = texts.WithDefaults()
	return chain.EachBlock(chain.User|chain.System, chain.Call, func(b *chain.Block) {
		texts.callAsText(b, "the call is not in an assistant turn; render it as text")
	})
}

// ToolsAsText renders every call and result as text, for a target that accepts no tool use in this
// request.
func ToolsAsText(texts Placeholders) chain.Middleware {
	texts = texts.WithDefaults()
	return chain.EachTurn(chain.Assistant|chain.Result, texts.toolsAsText)
}

func (p *Placeholders) toolsAsText(t *chain.Turn) {
	const reason = "the target takes no tool use in this request; render it as text"
	if t.Role() == chain.Result {
		p.resultAsText(t, reason)
	}
	for b := range t.Blocks() {
		switch {
		case b.Kind() == chain.Call:
			p.callAsText(b, reason)
		case b.Kind()&(chain.ServerCall|chain.ServerResult) != 0:
			b.ReplaceWithText(p.ToolOutput+" "+string(b.Member("")), reason)
		}
	}
}

func (p *Placeholders) callAsText(b *chain.Block, reason string) {
	name, arguments := b.Name(), b.Arguments().String()
	if !b.Holds(chain.FieldName) {
		name = chain.Quote(strings.TrimSuffix(b.Member("type").String(), "_call"))
	}
	if !b.Holds(chain.FieldArguments) {
		arguments = outcome(b.Member(""))
	}
	b.ReplaceWithText(fmt.Sprintf("%s%s %s", p.ToolCall, describe(name, b.ID()), arguments), reason)
}

// resultAsText turns a result into a user turn that starts with a label and keeps all its content.
func (p *Placeholders) resultAsText(t *chain.Turn, reason string) {
	label := p.ToolOutput + describe(t.Name(), t.ID())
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
