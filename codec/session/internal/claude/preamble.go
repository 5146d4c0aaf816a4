package claude

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// requestShapes finds the system prompt and the tools with which a reply was requested. The reply refers to an
// api-request record, which refers to an api-request-shape record that holds both. Many requests share one shape.
type requestShapes struct {
	byHash    map[uint64]store.Entry
	byRequest map[uint64]uint64 // from the hash of a request's id to the hash of its shape
	latest    uint64
}

func (s *requestShapes) add(r *store.Record, kind []byte) {
	if string(kind) != "api-request-shape" && string(kind) != "api-request" {
		return
	}
	if s.byHash == nil {
		s.byHash, s.byRequest = make(map[uint64]store.Entry), make(map[uint64]uint64)
	}
	hash := store.Hash(r.Field("shapeHash"))
	if string(kind) == "api-request" {
		s.byRequest[store.Hash(r.Field("id"))] = hash
	} else {
		s.byHash[hash], s.latest = r.Entry, hash
	}
}

// activeShape returns the shape of the last reply in the history that has one, or else the last shape in the file. The
// last in the file is not the first choice, because it may belong to a retry or an abandoned branch.
func (t *transcript) activeShape() store.Entry {
	for _, it := range slices.Backward(t.items) {
		if t.Entries.At(it.entry).Kind != reply {
			continue
		}
		request := store.Hash(t.Seek(it.entry).Field("requestRef"))
		if shape, found := t.shapes.byHash[t.shapes.byRequest[request]]; found {
			return shape
		}
	}
	return t.shapes.byHash[t.shapes.latest]
}

// Preamble is empty for the files of older versions, which store no shapes.
func (t *transcript) Preamble() (p store.Preamble) {
	if len(t.shapes.byHash) == 0 {
		return p
	}
	shape := t.activeShape()
	doc, root := t.Load(&shape)
	defer t.Release(doc)
	for tool := range doc.Items(doc.Find(root, "shape.tools")) {
		// A tool without a schema is one of Anthropic's built-in tools, and the placeholder must never be called.
		schema := doc.Member(tool, "input_schema")
		if schema.IsObject() && !doc.Member(tool, "name").Is("DeferredToolPlaceholder") {
			p.Tools = append(p.Tools, store.ToolOf(doc.Value(tool), "input_schema"))
		}
	}
	p.System = strings.Join(store.Texts(&doc.Doc, doc.Find(root, "shape.system")), "\n\n")
	return p
}
