package claude

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// activeShape returns the shape of the last reply in the history that has one, or else the last shape in the file. The
// last in the file is not the first choice, because it may belong to a retry or an abandoned branch.
func (t *transcript) activeShape() store.Entry {
	for _, it := range slices.Backward(t.items) {
		if len(t.shapes) > 0 && t.Entries.At(it.entry).Kind == reply {
			if shape, found := t.shapes[t.requests[store.Hash(t.Seek(it.entry).Get("requestRef"))]]; found {
				return shape
			}
		}
	}
	return t.latestShape
}

// Preamble is empty for the files of older versions, which store no shapes.
func (t *transcript) Preamble() (p store.Preamble) {
	doc, root := t.Load(new(t.activeShape()))
	defer t.Release(doc)
	shape := rawjson.At(&doc.Doc, root).In("shape")
	for tool := range shape.Items("tools") {
		// A tool without a schema is one of Anthropic's built-in tools, and the placeholder must never be called.
		if tool.Get("input_schema").IsObject() && !tool.Is("name", "DeferredToolPlaceholder") {
			p.Tools = append(p.Tools, store.ToolOf(tool, "input_schema"))
		}
	}
	p.System = strings.Join(store.Texts(shape, "system"), "\n\n")
	return p
}
