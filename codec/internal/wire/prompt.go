package wire

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// A Prompt says where a format keeps the system prompt. The zero value means that the prompt is the
// first message of the history.
type Prompt struct {
	// Path leads from the body to the prompt's string or list of blocks.
	Path string
	// Strings is set if the prompt may be a string.
	Strings bool
	// ShapeOf returns the shape of a block. It is nil if there can be no list.
	ShapeOf func(*Request, driver.Node) *Shape
	// InHistory is set if a leading system message counts as the prompt when there is none at Path.
	InHistory bool
}

func (r *Request) promptForm() Prompt {
	if r.isList() {
		return Prompt{}
	}
	return r.format.Prompt
}

// SystemPrompt is [chain.Transcript.SystemPrompt].
func (r *Request) SystemPrompt() *chain.Turn {
	p := r.promptForm()
	var content driver.Node
	if p.Path != "" {
		content = r.Find(r.Body, p.Path)
	}
	opensWithSystem := len(r.input) > 0 && r.input[0].Role() == chain.System
	if (p.Path == "" || p.InHistory) && r.Value(content).Empty() && opensWithSystem {
		return r.input[0]
	}
	r.prompt = Driver.Turn(r.tr, chain.Facts{Role: chain.System}, r.tr.Place())
	r.prompt.Origin = RoleMessage(chain.System).Origin(&r.Doc, nil, nil)
	r.message, r.index, r.blocks = 0, -1, 0
	if p.ShapeOf != nil || r.Kind(content) == '"' {
		r.Content(r.prompt, content, p.ShapeOf)
	}
	return r.prompt
}

// writePrompt writes the system prompt if its list of blocks has changed. It returns the turns to
// write as the history, with the prompt first if the format keeps it there.
func (r *Request) writePrompt(turns []*chain.Turn) []*chain.Turn {
	t, p := r.prompt, r.promptForm()
	switch {
	case t == nil || !t.Origin.Reshaped:
	case p.Path == "" && t.First() != nil:
		return append([]*chain.Turn{t}, turns...)
	case p.Path == "":
	case t.First() == nil:
		member, _, _ := strings.Cut(p.Path, ".")
		r.Set(r.Body, member, nil)
	case p.ShapeOf == nil:
		r.Set(r.Body, p.Path, JoinTexts(t, chain.Text, "\n\n"))
	default:
		r.StoreContent(r.Body, p.Path, t, nil, r.format.shapeOfText, p.Strings && r.Kind(r.Find(r.Body, p.Path)) == '"')
	}
	return turns
}

// JoinTexts joins the texts of t's blocks of one kind, for a member that must be a single string.
func JoinTexts(t *chain.Turn, kind chain.Kind, separator string) chain.Value {
	if text := onlyText(t, kind); text != nil {
		return text
	}
	var texts []string
	for b := range t.BlocksOf(kind) {
		texts = append(texts, b.Text().String())
	}
	return chain.Quote(strings.Join(texts, separator))
}

// onlyText returns the string of t's only block, or nil if t is not one such block of this kind.
func onlyText(t *chain.Turn, kind chain.Kind) chain.Value {
	if only := t.First(); only != nil && only == t.Last() && only.Kind() == kind && only.Text().IsString() {
		return only.Text()
	}
	return nil
}
