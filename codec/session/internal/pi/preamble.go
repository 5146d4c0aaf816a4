package pi

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/span"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Preamble folds the system messages of the active branch, each of which patches those
// before it. A compaction may hold all that came before it.
func (t *tree) Preamble() (store.Preamble, error) {
	var sources []int32
	for i := t.leaf; i != none; i = t.Entries.At(i).Parent {
		if kind := t.Entries.At(i).Kind; kind == systemEntry || kind == compactionEntry {
			sources = append(sources, i)
		}
	}
	var state preamble
	for _, i := range slices.Backward(sources) {
		doc, root, err := t.Load(t.Entries.At(i))
		if err != nil {
			return store.Preamble{}, err
		}
		if checkpoint := doc.Get(root, "systemMessage"); doc.Kind(checkpoint) == '{' {
			state = preamble{}
			state.patch(&doc.Doc, checkpoint)
		} else {
			state.patch(&doc.Doc, doc.Get(root, "message"))
		}
		t.Release(doc)
	}
	texts := slices.DeleteFunc(append(state.texts, state.sections.values()...), func(text string) bool { return text == "" })
	return store.Preamble{System: strings.Join(texts, "\n\n"), Tools: state.tools.values()}, nil
}

type preamble struct {
	texts    []string
	sections named[string]
	tools    named[store.Tool]
}

func (p *preamble) patch(doc *span.Doc, message driver.Node) {
	content := doc.Get(message, "content")
	if doc.Kind(content) == '"' {
		p.texts = append(p.texts, doc.Value(content).String())
	}
	for block := range doc.Items(content) {
		p.texts = append(p.texts, doc.Member(block, "text").String())
	}
	if sections := doc.Get(message, "sections"); doc.Kind(sections) == '{' {
		for name, n := range doc.Members(sections) {
			p.sections.set(string(name), doc.Value(n).String()) // null leaves it empty
		}
	}
	for tool := range doc.Items(doc.Get(message, "toolsRemoved")) {
		p.tools.remove(doc.Member(tool, "name").String())
	}
	for tool := range doc.Items(doc.Get(message, "toolsAdded")) {
		name := doc.Member(tool, "name").String()
		p.tools.set(name, store.Tool{Name: name, Description: doc.Member(tool, "description").String(), Parameters: bytes.Clone(doc.Member(tool, "parameters"))})
	}
}

// named keeps values in the order in which their names first came.
type named[V any] struct {
	order  []string
	byName map[string]*V // nil once removed
}

func (n *named[V]) set(name string, v V) {
	if n.byName == nil {
		n.byName = make(map[string]*V)
	}
	if _, known := n.byName[name]; !known {
		n.order = append(n.order, name)
	}
	n.byName[name] = &v
}

func (n *named[V]) remove(name string) {
	if n.byName[name] != nil {
		n.byName[name] = nil
	}
}

func (n *named[V]) values() (values []V) {
	for _, name := range n.order {
		if v := n.byName[name]; v != nil {
			values = append(values, *v)
		}
	}
	return values
}
