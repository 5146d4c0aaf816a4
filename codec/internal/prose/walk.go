package prose

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// maxDepth is deeper than any format keeps a field. Anything deeper is edited as [Data], in one
// pass. Walking on would take quadratic time, because opening a container scans all its contents.
const maxDepth = 16

// A Walker edits the text of a document in place, so that nodes stay valid.
type Walker struct {
	Doc        *span.Doc
	Vocabulary *Vocabulary
	// Skip holds the nodes that a walk does not enter, because the caller walks them separately.
	Skip map[driver.Node]bool
	// Declared reports whether the request declares a tool with this name.
	Declared func(name string) bool

	editor
}

// An Effect is what a walk did to a value.
type Effect uint8

// The effects, from least to greatest. Unsigned implies Changed.
const (
	Unchanged Effect = iota
	Changed
	// Unsigned means that signed text changed, and the signature was deleted.
	Unsigned
)

// Walk replaces each piece of text in n by what edit returns for it. If an element of a list inside
// n is signed and would change, the whole element is deleted.
func (w *Walker) Walk(n driver.Node, class Class, edit func(string) string) Effect {
	w.editor = editor{edit: edit, Err: w.Err}
	return w.value(n, class, 0)
}

func (w *Walker) value(n driver.Node, class Class, depth int) Effect {
	kind := w.Doc.Kind(n)
	switch {
	case kind == '"':
		return w.leaf(n, class)
	case kind != '{' && kind != '[':
		return Unchanged
	case class == Data, class == Arguments, depth > maxDepth, w.Doc.Childless(n),
		class == Output && kind == '{' && w.Doc.Kind(w.Doc.Get(n, "type")) != '"':
		return w.set(n, w.data(w.Doc.Value(n)))
	case kind == '[':
		return w.list(n, class, depth)
	}
	return w.object(n, class, depth)
}

func (w *Walker) list(n driver.Node, class Class, depth int) (effect Effect) {
	for element := range w.Doc.Items(n) {
		if w.Skip[element] {
			continue
		}
		did := w.value(element, class, depth+1)
		if did == Unsigned {
			w.Doc.Set(element, "", nil)
		}
		effect = max(effect, min(did, Changed))
	}
	return effect
}

// object edits the members of an object and their names. If anything changes, it deletes the
// object's signatures.
func (w *Walker) object(n driver.Node, class Class, depth int) (effect Effect) {
	kind, holder := w.Doc.Word(n, "type"), w.Doc.Holder(n)
	isAttachment := string(kind) != "text" && w.Doc.Either(n, "mimeType", "mime_type", "mediaType", "media_type") != 0
	var signatures []driver.Node
	for name, member := range w.Doc.AllMembers(n) {
		own := w.Vocabulary.classOf(kind, holder, name)
		switch {
		case w.Skip[member]:
			continue
		case class == Variables:
			own = Plain
		case (class == Output || class == Record) && (own == Plain || string(name) == "id"):
			own = Record
		case isAttachment && string(name) == "data":
			own = Payload
		case own == Signature && w.Doc.Kind(member) == '"':
			if s := decode(w.Doc.Value(member)); s != "" && isLabel(s) {
				signatures = append(signatures, member)
			}
		}
		effect = max(effect, w.value(member, own, depth+1), w.rename(n, member, name))
	}
	if effect == Unchanged || signatures == nil {
		return effect
	}
	for _, signature := range signatures {
		w.Doc.Set(signature, "", nil)
	}
	return Unsigned
}

// rename edits the name of a member, unless the name is part of an API.
func (w *Walker) rename(object, member driver.Node, name []byte) Effect {
	if w.Vocabulary.isMemberName(name) {
		return Unchanged
	}
	edited := w.name(string(name), func(edited string) bool { return w.Doc.Get(object, edited) != 0 })
	if edited == string(name) {
		return Unchanged
	}
	w.Doc.Rename(member, edited)
	return Changed
}

// leaf edits a string according to its class.
func (w *Walker) leaf(n driver.Node, class Class) Effect {
	old := decode(w.Doc.Value(n))
	var edited string
	switch {
	case class == CallID, (class == Label || class == Signature) && isLabel(old), class == Tool && w.Declared(old),
		w.Vocabulary.isChoice(w.Doc.Holder(n), old):
		return Unchanged
	case class == Payload, class == Link:
		edited = w.attachment(old, class)
	case class == Arguments:
		edited = w.arguments(old)
	default:
		edited = w.text(old, 0)
	}
	if edited == old {
		return Unchanged
	}
	return w.set(n, chain.Quote(edited))
}

// set gives n the value v, unless that is nil.
func (w *Walker) set(n driver.Node, v chain.Value) Effect {
	if v == nil || !w.Doc.Set(n, "", v) {
		return Unchanged
	}
	return Changed
}
