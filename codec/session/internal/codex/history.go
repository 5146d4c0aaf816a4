package codex

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// History starts with the items that the last compaction produced. Consecutive items of the model form one message, and
// every other item is a message of its own.
func (r *rollout) History() (length, compacted int, err error) {
	last := int32(len(r.items)) - 1
	for last >= 0 && r.item(last).side != compaction {
		last--
	}
	if last >= 0 {
		r.left, err = r.itemsOf(r.item(last))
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
	return len(r.starts) - 1, compacted, err
}

// historyPath is where the record of a compaction has the items that replace the earlier history.
const historyPath = "payload.replacement_history"

// itemsOf returns the items with which a compaction replaced the history. A compaction that has only a summary is
// itself the single item.
func (r *rollout) itemsOf(c item) (items []item, err error) {
	if err := r.line.Seek(r.Index, c.entry); err != nil {
		return nil, err
	}
	if !r.line.Field(historyPath).IsArray() {
		return []item{c}, nil
	}
	for part, n := range r.line.List(historyPath) {
		whose := sideOf(&r.line.Doc, n)
		if whose != notSent {
			items = append(items, item{c.entry, int32(part), c.settings, whose})
		}
		if id := r.line.Member(n, "call_id"); id != nil && whose == output {
			r.kept.Add(id, 1)
		}
	}
	return items, nil
}

// seek loads an item's record into r.line, and returns the item's node, or zero if the record lacks it.
func (r *rollout) seek(it item) (driver.Node, error) {
	if err := r.line.Seek(r.Index, it.entry); err != nil {
		return 0, err
	}
	if it.part == wholeRecord {
		return cmp.Or(r.line.Get(r.line.Root, "payload"), r.line.Root), nil
	}
	if parts := r.line.List(historyPath); int(it.part) < len(parts) {
		return parts[it.part], nil
	}
	return 0, nil
}

func (r *rollout) ResultAhead(id chain.Value, seq int) bool {
	if seq+2 >= len(r.starts) {
		return false
	}
	next := r.item(r.starts[seq+1])
	return r.results.After(id, int(next.entry)) || next.part != wholeRecord && r.kept.After(id, 0)
}

// modelAt returns the model that a turn_context names. Files without such records name it in the header, if at all.
func (r *rollout) modelAt(settings int32) (provider, api, id string, err error) {
	if settings == store.None {
		r.model, r.modelOf = "", settings
	} else if settings != r.modelOf {
		n, err := r.seek(item{entry: settings, part: wholeRecord})
		if err != nil {
			return "", "", "", err
		}
		r.model, r.modelOf = r.line.Member(n, "model").String(), settings
	}
	return cmp.Or(r.provider, "openai"), "openai-responses", cmp.Or(r.model, r.headerModel), nil
}

func (r *rollout) LastModel() (provider, api, id string, err error) { return r.modelAt(r.settings) }

// Preamble has no tools: Codex does not store them.
func (r *rollout) Preamble() (system string, tools []chain.Value, err error) {
	if r.meta == store.None {
		return "", nil, nil
	}
	n, err := r.seek(item{entry: r.meta, part: wholeRecord})
	if err != nil {
		return "", nil, err
	}
	prompt := r.line.Member(n, "base_instructions|instructions")
	if prompt.IsObject() {
		prompt = r.line.Member(n, "base_instructions.text")
	}
	return prompt.String(), nil, nil
}
