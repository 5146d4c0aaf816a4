package codex

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
)

// History starts with the items that the last compaction produced. Consecutive items of the model form one message, and
// every other item is a message of its own.
func (r *rollout) History() (length, compacted int) {
	last := int32(len(r.items)) - 1
	for last >= 0 && r.item(last).side != compaction {
		last--
	}
	if last >= 0 {
		r.left = r.itemsOf(r.item(last))
		r.items = r.items[last+1:]
	}
	left, all := int32(len(r.left)), int32(len(r.left)+len(r.items))
	r.starts, r.prompts = make([]int32, 0, all+1), nil
	for i := range all {
		if i == 0 || r.item(i).side != model || r.item(i-1).side != model || i == left {
			r.starts = append(r.starts, i)
		}
		if i < left {
			compacted = len(r.starts)
		}
	}
	r.starts = append(r.starts, all)
	return len(r.starts) - 1, compacted
}

// historyPath is where the record of a compaction has the items that replace the earlier history.
const historyPath = "payload.replacement_history"

// itemsOf returns the items with which a compaction replaced the history. A compaction that has only a summary is
// itself the single item.
func (r *rollout) itemsOf(c item) (items []item) {
	if !r.Seek(c.entry).Field(historyPath).IsArray() {
		return []item{c}
	}
	for part, n := range r.Line.List(historyPath) {
		whose := sideOf(&r.Line.Doc, n)
		if whose != notSent {
			items = append(items, item{c.entry, int32(part), c.settings, whose})
		}
		if id := r.Line.Member(n, "call_id"); id != nil && whose == output {
			r.kept.Add(id, 1)
		}
	}
	return items
}

// seekItem loads an item's record into r.Line, and returns the item's node, or zero if the record lacks it.
func (r *rollout) seekItem(it item) driver.Node {
	line := r.Seek(it.entry)
	if it.part == wholeRecord {
		return cmp.Or(line.Get(line.Root, "payload"), line.Root)
	}
	if parts := line.List(historyPath); int(it.part) < len(parts) {
		return parts[it.part]
	}
	return 0
}

// field returns the value at a path in the payload of an entry's record. It is nil for store.None.
func (r *rollout) field(entry int32, path string) chain.Value {
	n := r.seekItem(item{entry: entry, part: wholeRecord})
	return r.Line.Member(n, path)
}

func (r *rollout) ResultAhead(id chain.Value, seq int) bool {
	if seq+2 >= len(r.starts) {
		return false
	}
	next := r.item(r.starts[seq+1])
	return r.Results.After(id, int(next.entry)) || next.part != wholeRecord && r.kept.After(id, 0)
}

// modelAt returns the model that a turn_context names. Files without such records name it in the header, if at all.
func (r *rollout) modelAt(settings int32) store.Model {
	if settings != r.modelOf {
		r.model, r.modelOf = r.field(settings, "model").String(), settings
	}
	provider, id := cmp.Or(r.provider, "openai"), cmp.Or(r.model, r.headerModel)
	return store.Model{Provider: provider, API: "openai-responses", ID: id}
}

func (r *rollout) LastModel() store.Model { return r.modelAt(r.settings) }

// Preamble has no tools: Codex does not store them.
func (r *rollout) Preamble() store.Preamble {
	prompt := r.field(r.meta, "base_instructions|instructions")
	if prompt.IsObject() {
		prompt = r.field(r.meta, "base_instructions.text")
	}
	return store.Preamble{System: prompt.String()}
}
