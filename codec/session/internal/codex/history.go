package codex

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// History starts with what the last compaction left, and makes one message of each run of the model's items.
func (r *rollout) History() (length, compacted int, err error) {
	last := int32(len(r.items)) - 1
	for last >= 0 && r.item(last).side != compaction {
		last--
	}
	if last >= 0 {
		r.left, err = r.leftBy(r.item(last))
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

// leftBy returns the items of a compaction's new history, or itself if it has only a summary.
func (r *rollout) leftBy(c item) (items []item, err error) {
	if _, err := r.seek(item{entry: c.entry}); err != nil {
		return nil, err
	}
	if !r.line.Field("payload.replacement_history").IsArray() {
		return []item{c}, nil
	}
	for part, n := range r.parts {
		whose := sideOf(&r.line.Doc, n)
		if whose != nobody {
			items = append(items, item{c.entry, int32(part), c.settings, whose})
		}
		if id := r.line.Member(n, "call_id"); id != nil && whose == output {
			r.kept.Add(id, 1)
		}
	}
	return items, nil
}

// seek returns the node of an item, which is zero if there is no such part.
func (r *rollout) seek(it item) (driver.Node, error) {
	if err := r.line.Seek(r.Index, it.entry); err != nil {
		return 0, err
	}
	if it.part == own {
		r.partsOf = store.None
		return cmp.Or(r.line.Get(r.line.Root, "payload"), r.line.Root), nil
	}
	if r.partsOf != it.entry {
		r.parts, r.partsOf = slices.AppendSeq(r.parts[:0], r.line.Items(r.line.Find(r.line.Root, "payload.replacement_history"))), it.entry
	}
	if int(it.part) >= len(r.parts) {
		return 0, nil
	}
	return r.parts[it.part], nil
}

func (r *rollout) ResultAhead(id chain.Value, seq int) bool {
	if seq+2 >= len(r.starts) {
		return false
	}
	next := r.item(r.starts[seq+1])
	return r.results.After(id, int(next.entry)) || next.part != own && r.kept.After(id, 0)
}

// modelAt returns the model of a turn's settings. Files without them name it in the header, if at all.
func (r *rollout) modelAt(settings int32) (store.Model, error) {
	if r.model.API != "" && r.modelOf == settings {
		return r.model, nil
	}
	m := store.Model{Provider: cmp.Or(r.stated.Provider, "openai"), API: "openai-responses", ID: r.stated.ID}
	if settings != store.None {
		n, err := r.seek(item{entry: settings, part: own})
		if err != nil {
			return m, err
		}
		m.ID = cmp.Or(r.line.Member(n, "model").String(), m.ID)
	}
	r.model, r.modelOf = m, settings
	return m, nil
}

func (r *rollout) LastModel() (store.Model, error) { return r.modelAt(r.settings) }

// Preamble has no tools: Codex does not store them.
func (r *rollout) Preamble() (store.Preamble, error) {
	if r.meta == store.None {
		return store.Preamble{}, nil
	}
	n, err := r.seek(item{entry: r.meta, part: own})
	if err != nil {
		return store.Preamble{}, err
	}
	prompt := r.line.Member(n, "base_instructions|instructions")
	if prompt.IsObject() {
		prompt = r.line.Member(n, "base_instructions.text")
	}
	return store.Preamble{System: prompt.String()}, nil
}
