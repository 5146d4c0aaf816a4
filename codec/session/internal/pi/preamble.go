package pi

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
)

// Preamble applies the system messages of the active branch in order, since each is a patch to those before it. A
// compaction may have a systemMessage, which replaces all earlier ones.
func (t *tree) Preamble() (p store.Preamble) {
	var sources []int32
	for i := t.leaf; i != none; i = t.Entries.At(i).Parent {
		if kind := t.Entries.At(i).Kind; kind == systemEntry || kind == compactionEntry {
			sources = append(sources, i)
		}
	}
	var state preamble
	for _, i := range slices.Backward(sources) {
		line := t.Seek(i)
		message := line.Get(line.Root, "message")
		if checkpoint := line.Get(line.Root, "systemMessage"); line.Kind(checkpoint) == '{' {
			state, message = preamble{}, checkpoint
		}
		state.patch(&line.Doc, message)
	}
	for _, tool := range state.tools.values() {
		p.Tools = append(p.Tools, store.ToolOf(chain.Value(tool), "parameters"))
	}
	texts := slices.DeleteFunc(state.texts, func(text string) bool { return text == "" })
	p.System = strings.Join(append(texts, state.sections.values()...), "\n\n")
	return p
}

// A preamble is the system prompt and the tools that the system messages have built up so far.
type preamble struct {
	texts           []string
	sections, tools orderedMap // a tool's value is its JSON
}

func (p *preamble) patch(doc *span.Doc, message driver.Node) {
	p.texts = append(p.texts, store.Texts(doc, doc.Get(message, "content"))...)
	if sections := doc.Get(message, "sections"); doc.Kind(sections) == '{' {
		for name, n := range doc.Members(sections) {
			p.sections.set(string(name), doc.Value(n).String()) // null gives "", which removes the section
		}
	}
	for tool := range doc.Items(doc.Get(message, "toolsRemoved")) {
		if name := doc.Member(tool, "name").String(); p.tools.byName[name] != "" {
			p.tools.set(name, "")
		}
	}
	for tool := range doc.Items(doc.Get(message, "toolsAdded")) {
		p.tools.set(doc.Member(tool, "name").String(), string(doc.Value(tool)))
	}
}

// An orderedMap keeps values in the order in which their names were first set. An empty value counts as removed.
type orderedMap struct {
	names  []string
	byName map[string]string
}

func (m *orderedMap) set(name, value string) {
	if m.byName == nil {
		m.byName = make(map[string]string)
	}
	if _, known := m.byName[name]; !known {
		m.names = append(m.names, name)
	}
	m.byName[name] = value
}

func (m *orderedMap) values() (values []string) {
	for _, name := range m.names {
		if v := m.byName[name]; v != "" {
			values = append(values, v)
		}
	}
	return values
}
