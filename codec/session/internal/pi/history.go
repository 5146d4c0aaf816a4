package pi

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// History walks from the leaf towards the root, and collects the messages up to the last compaction or reset, and those
// that it keeps. A compaction's summary comes first in the history.
func (t *tree) History() (length, compacted int) {
	var list []int32
	boundary, after, keptFound := none, 0, false
	for i := t.leaf; i != none && !keptFound; i = t.Entries.At(i).Parent {
		switch e := t.Entries.At(i); {
		case boundary == none && (e.Kind == compactionEntry || e.Kind == resetEntry):
			boundary, after = i, len(list)
		case e.Kind == editEntry, e.Kind == removalEntry:
			t.edits[e.Link] = cmp.Or(t.edits[e.Link], i)
		case e.Kind == systemEntry && boundary == none,
			e.Kind > systemEntry && t.Entries.At(t.edits[i]).Kind != removalEntry:
			list = append(list, i)
		}
		keptFound = boundary != none && i == t.Entries.At(boundary).Link
	}
	if boundary != none {
		if !keptFound {
			list = list[:after]
		}
		if t.Entries.At(boundary).Kind == compactionEntry {
			list = append(list, boundary)
		}
		t.compacted = len(list) - after
	}
	slices.Reverse(list)
	t.context = list
	return len(list), t.compacted
}

func (t *tree) Message(seq int) (store.Loaded, error) {
	e := t.Entries.At(t.context[seq])
	doc, root := t.Load(e)
	message := doc.Get(root, "message")
	// derive builds a message from members of a record that has no message of its own.
	derive := func(role string, members ...string) {
		message = doc.Literal(`{"role":"` + role + `"}`)
		for _, name := range members {
			doc.Set(message, name, doc.Member(root, name))
		}
		doc.Set(message, "timestamp", store.Timestamp(doc.Member(root, "timestamp")))
	}
	switch e.Kind {
	case compactionEntry:
		derive("compactionSummary", "summary", "tokensBefore")
	case branchSummaryEntry:
		derive("branchSummary", "summary", "fromId")
	case customMessageEntry:
		derive("custom", "customType", "content", "display", "details")
	case hookEntry:
		doc.Set(message, "role", chain.Value(`"custom"`))
	}
	if edit := t.edits[t.context[seq]]; edit != none {
		content := t.replacement(edit)
		if role := doc.Member(message, "role"); content.IsString() && (role.Is("assistant") || role.Is("toolResult")) {
			content = asBlocks(content)
		}
		doc.Set(message, "content", content)
	}
	return store.Loaded{Document: doc, Node: message, Entry: e}, t.Err()
}

// replacement returns the content that a context_edit record has for its message. It is valid until the next Seek.
func (t *tree) replacement(edit int32) chain.Value {
	if content := t.Seek(edit).Get("replacement.content"); content != nil {
		return content
	}
	return t.Seek(edit).Get("replacement")
}

func (t *tree) ResultAhead(id chain.Value, seq int) bool {
	position := 0
	// Results are indexed by entry number. A summary is first in the history but later in the file than the messages
	// that it keeps, so for it the search starts at zero.
	if seq > 0 || seq == 0 && t.compacted == 0 {
		position = int(t.context[seq])
	}
	return seq+1 < len(t.context) && t.Results.After(id, position)
}

// LastModel returns the model of the latest model change, or that of the latest reply if no change follows it. Only
// replies name their API, so the API is empty if the chosen model did not write the latest reply.
func (t *tree) LastModel() (chosen store.Model) {
	for i := t.leaf; i != none; i = t.Entries.At(i).Parent {
		kind := t.Entries.At(i).Kind
		if kind != messageEntry && kind != modelEntry {
			continue
		}
		source := t.Seek(i)
		if kind == messageEntry {
			source = source.In("message")
		}
		switch provider, id := source.Text("provider"), source.Text("modelId|model"); {
		case id == "" || provider == "openclaw": // OpenClaw's bookkeeping turns name no real model
		case kind == modelEntry:
			chosen = cmp.Or(chosen, store.Model{Provider: provider, ID: id})
		case chosen.ID == "" || chosen.ID == id && chosen.Provider == provider:
			return store.Model{Provider: provider, API: source.Text("api"), ID: id}
		default:
			return chosen
		}
	}
	return chosen
}
