package mw

import (
	"cmp"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// AsText replaces the results, items and blocks that the target refuses with their readable content, as
// labelled text. When a call is converted, so is its result. Refused reasoning is dropped. The rule belongs
// before [PairToolCalls].
func AsText(
	refusedTurn func(*chain.Turn) bool, refusedBlock func(*chain.Block) bool, texts Placeholders,
) chain.Middleware {
	texts = texts.WithDefaults()
	return func(next chain.Stage) chain.Stage {
		return chain.EachTurn(chain.AnyRole, newAsText(refusedTurn, refusedBlock, &texts).visit)(next)
	}
}

func newAsText(refusedTurn func(*chain.Turn) bool, refusedBlock func(*chain.Block) bool, texts *Placeholders) *asText {
	return &asText{refusedTurn: refusedTurn, refusedBlock: refusedBlock, texts: texts, calls: make(map[uint64]bool)}
}

type asText struct {
	refusedTurn  func(*chain.Turn) bool
	refusedBlock func(*chain.Block) bool
	texts        *Placeholders
	calls        map[uint64]bool // whether the latest call with each id was converted
}

const (
	keptAsText        = "the target refuses the block; keep what it says as text"
	droppedUnreadable = "the target refuses the block, and nothing in it can be read; drop it"
)

func (s *asText) visit(t *chain.Turn) {
	switch {
	case t.Role() == chain.Result && (len(s.calls) > 0 && s.calls[keyOf(t.ID())] || s.refusedTurn(t)):
		s.blocks(t)
		s.texts.resultAsText(t, keptAsText)
	case t.Role() != chain.OtherRole || t.First() != nil:
		s.blocks(t)
		if t.Emptied() && t.Role() != chain.Result && t.Empty() {
			t.Drop("nothing is left of the turn; drop it")
		}
	case !s.refusedTurn(t):
	case usualRole(t) != 0 && !t.Transcript().IsSession():
		t.SetMember("role", chain.Quote(usualRole(t).String()), "the target refuses this name of the role; use the usual one")
	default: // an unknown item, which has no blocks
		text := s.texts.labelled(t.Object())
		if text == "" {
			t.Drop(droppedUnreadable)
			return
		}
		t.Recast(chain.User, keptAsText)
		t.AppendText(text, keptAsText)
	}
}

func (s *asText) blocks(t *chain.Turn) {
	for b := range t.Blocks() {
		refused := b.Kind() != chain.Data && s.refusedBlock(b)
		if b.Kind() == chain.Call && (refused || len(s.calls) > 0) {
			s.calls[keyOf(b.ID())] = refused
		}
		switch {
		case !refused && b.Inner() != nil:
			s.blocks(b.Inner())
		case !refused:
		case b.Kind() == chain.Call:
			s.texts.callAsText(b, keptAsText)
		case b.Kind() == chain.Text:
			b.ReplaceWithText(b.Text().String(), keptAsText)
		case b.Kind() == chain.Thinking:
			b.Drop("the target refuses this type of reasoning; drop it")
		default:
			if text := s.texts.labelled(b.Object()); text != "" {
				b.ReplaceWithText(text, keptAsText)
			} else {
				b.Drop(droppedUnreadable)
			}
		}
	}
}

// These match the type of a block, or else the name of its first member.
const (
	speechType lazyregexp.Regexp = `^((in|out)put_text|refusal|compaction|guardContent|citationsContent)$`
	callType   lazyregexp.Regexp = `tool_use$|^executable_?[Cc]ode$|_request$`
)

// labelled returns the readable text of o, or "" if it has none. Unless o is known to be speech, a label says that
// the text is a call or a tool's output.
func (p *Placeholders) labelled(o chain.Object) string {
	kind := o.Member("type").String()
	for name := range o.Members() {
		kind = cmp.Or(kind, name)
	}
	switch text := outcome(o.Member("")); {
	case speechType.MatchString(kind):
		return readable(o.Member(""))
	case text == "":
		return ""
	case callType.MatchString(kind):
		return p.ToolCall + " " + text
	default:
		return p.ToolOutput + " " + text
	}
}

// usualRoles has other programs' words for the user and the assistant.
var usualRoles = map[string]chain.Role{
	"human": chain.User, "model": chain.Assistant, "ai": chain.Assistant, "bot": chain.Assistant,
}

// usualRole returns the role that the message t means, or 0.
func usualRole(t *chain.Turn) chain.Role {
	return usualRoles[strings.ToLower(t.Member("role").String())]
}
