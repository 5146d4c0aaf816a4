package pi

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/span"
)

// Preamble applies the system messages of the active branch in order, since each is a patch to those before it. A
// compaction may have a systemMessage, which replaces all earlier ones.
func (t *tree) Preamble() (p store.Preamble) {
	var sources []int32
	for i, isWhole := t.leaf, false; i != none && !isWhole; i = t.Entries.At(i).Parent {
		if kind := t.Entries.At(i).Kind; kind == systemEntry || kind == compactionEntry {
			sources, isWhole = append(sources, i), t.Seek(i).Get("systemMessage").IsObject()
		}
	}
	var texts []string
	sections, tools := orderedMap{at: make(map[string]int)}, orderedMap{at: make(map[string]int)}
	for _, i := range slices.Backward(sources) {
		message := t.Seek(i).In("systemMessage|message")
		texts = append(texts, store.Texts(message, "content")...)
		for name, text := range span.Members(message.Get("sections")) {
			sections.set(name.String(), text.String()) // null gives "", which removes the section
		}
		for tool := range message.Items("toolsRemoved") {
			if at, ok := tools.at[tool.Text("name")]; ok {
				tools.values[at] = ""
			}
		}
		for tool := range message.Items("toolsAdded") {
			tools.set(tool.Text("name"), string(tool.JSON))
		}
	}
	isEmpty := func(value string) bool { return value == "" }
	for _, tool := range slices.DeleteFunc(tools.values, isEmpty) {
		p.Tools = append(p.Tools, store.ToolOf(rawjson.Split([]byte(tool)), "parameters"))
	}
	p.System = strings.Join(slices.DeleteFunc(append(texts, sections.values...), isEmpty), "\n\n")
	return p
}

// An orderedMap keeps values in the order in which their names were first set. An empty value counts as removed.
type orderedMap struct {
	at     map[string]int
	values []string
}

func (m *orderedMap) set(name, value string) {
	if at, ok := m.at[name]; ok {
		m.values[at] = value
	} else {
		m.at[name], m.values = len(m.values), append(m.values, value)
	}
}
