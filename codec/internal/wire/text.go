package wire

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/prose"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// conversationMembers lists the members of a request in which some format keeps a history, a system
// prompt, a prompt's variables or other text for the model. All are edited in every format, because a
// server that ignores a member has still received its text. Names are compared without regard to case,
// as some servers do.
var conversationMembers = []string{
	"messages", "input", "contents", "system", "instructions", "systemInstruction", "system_instruction",
	"prompt", "promptVariables", "invokeModel", "prediction", "documents",
}

// envelopes lists the members that may hold an inner request. toolLists lists the members that
// declare tools.
var (
	envelopes = []string{"request", "generateContentRequest", "generate_content_request", "converse"}
	toolLists = []string{"tools", "toolConfig", "functions", "mcp_servers"}
)

// A textEditor edits the text of a request for one rule. It edits each string only once.
type textEditor struct {
	r        *Request
	walker   prose.Walker
	walked   map[driver.Node]bool
	records  map[driver.Node]bool // the unknown blocks of results
	declared map[string]bool      // the strings in the request's tool definitions; nil until isDeclared needs it
}

// An EditFunc edits the text of a block, a turn or a transcript for [chain.EachText].
type EditFunc = func(*driver.Origin, chain.Kind, func(string) string) (changed, unsigned bool, err error)

// TextEditor returns the editor that [chain.EachText] uses.
func (r *Request) TextEditor() EditFunc {
	e := &textEditor{r: r, walked: make(map[driver.Node]bool), records: make(map[driver.Node]bool)}
	e.walker = prose.Walker{
		Doc: &r.Doc, Vocabulary: r.format.Vocabulary, Skip: make(map[driver.Node]bool), Declared: e.isDeclared,
	}
	for _, t := range r.input {
		e.skipTurn(t)
	}
	if r.prompt != nil {
		e.skipTurn(r.prompt)
	}
	return e.edit
}

// Unlink calls [Format.Unlink] for [chain.EachText].
func (r *Request) Unlink(b *chain.Block, reason string) {
	if r.format.Unlink != nil {
		r.format.Unlink(b, reason)
	}
}

// skipTurn makes the walk of an enclosing value skip t and its blocks. EachText edits them one by
// one, and only for the roles that it was given.
func (e *textEditor) skipTurn(t *chain.Turn) {
	mark := func(o *driver.Origin) { e.walker.Skip[o.Node], e.walker.Skip[o.Message] = true, true }
	mark(&t.Origin)
	for b := range t.AllBlocks() {
		mark(&b.Origin)
		if t.Role() == chain.Result && b.Kind() == chain.OtherKind {
			e.records[b.Origin.Node] = true
		}
	}
}

func (e *textEditor) edit(
	o *driver.Origin, kind chain.Kind, edit func(string) string,
) (changed, unsigned bool, err error) {
	if o.Node == e.r.top {
		changed = e.editRequest(e.r.root, edit, 0) != prose.Unchanged
		return changed, false, e.walker.Err
	}
	own, around := e.walk(o.Node, e.classOf(o, kind), edit), prose.Unchanged
	// Edit the other members of the message along with its turn. If a turn is a run of items, each
	// item is edited along with its blocks instead.
	if kind == 0 || e.r.format.ItemReplies {
		around = e.walk(o.Message, prose.Plain, edit)
	}
	return max(own, around) != prose.Unchanged, own == prose.Unsigned, e.walker.Err
}

// classOf returns the class of a turn's or block's own node.
func (e *textEditor) classOf(o *driver.Origin, kind chain.Kind) prose.Class {
	switch {
	case e.records[o.Node]:
		return prose.Record
	case !o.Layout.Is(driver.Bare):
	case kind == chain.Data:
		return prose.Data
	case kind == chain.Image && o.Layout.Is(driver.DataURL):
		return prose.Link
	case kind == chain.Image:
		return prose.Payload
	}
	return prose.Plain
}

func (e *textEditor) walk(n driver.Node, class prose.Class, edit func(string) string) prose.Effect {
	if e.walked[n] {
		return prose.Unchanged
	}
	e.walked[n] = true
	return e.walker.Walk(n, class, edit)
}

// editRequest edits the text that belongs to no turn. Examples are a prompt's variables, a history
// that a repeated member overrides, and a history next to an envelope.
func (e *textEditor) editRequest(request driver.Node, edit func(string) string, depth int) (effect prose.Effect) {
	const maxEnvelopes = 4 // in an envelope nested deeper than this, every member is edited
	for name, n := range e.r.AllMembers(request) {
		isCountTokens := string(name) == "input" && e.r.Find(n, "converse|invokeModel") != 0
		isEnvelope := e.r.Kind(n) == '{' && (amongFolded(envelopes, name) || isCountTokens)
		switch {
		case e.walker.Skip[n]:
		case isEnvelope && depth < maxEnvelopes:
			effect = max(effect, e.editRequest(n, edit, depth+1))
		case string(name) == "promptVariables":
			effect = max(effect, e.walk(n, prose.Variables, edit))
		case isEnvelope, amongFolded(conversationMembers, name):
			effect = max(effect, e.walk(n, prose.Plain, edit))
		}
	}
	return effect
}

func amongFolded(names []string, name []byte) bool {
	return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, string(name)) })
}

// isDeclared reports whether name occurs as a string in the request's tool definitions. Those are
// sent unedited, so editing the name in the history would hide nothing, and the call would no
// longer match its tool.
func (e *textEditor) isDeclared(name string) bool {
	if e.declared == nil {
		e.declared = make(map[string]bool)
		for _, list := range toolLists {
			tools := e.r.Member(e.r.Body, list)
			for start, end := range jsonstring.Spans(tools) {
				e.declared[string(tools[start+1:end-1])] = true
			}
		}
	}
	return e.declared[name]
}
