package codex

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// History starts with the items that the last compaction produced. A compaction that has only a summary is itself the
// single item. Consecutive items of the model form one message, and every other item is a message of its own.
func (r *rollout) History() (length, compacted int) {
	for i, entry := range slices.Backward(r.items) {
		if r.Entries.At(entry).Kind == compaction {
			record := r.Seek(entry)
			r.compaction, r.items = entry, r.items[i:]
			r.summary, r.timestamp = bytes.Clone(record.Get("payload.message")), store.Timestamp(record.Get("timestamp"))
			if record.Get(historyPath).IsArray() {
				r.items = r.items[1:]
			}
			break
		}
	}
	r.starts, r.prompts = make([]int32, 0, len(r.items)+1), nil
	before := new(store.Entry)
	for i, entry := range r.items {
		e := r.Entries.At(entry)
		if e.Kind != model || before.Kind != model || e.Parent != before.Parent {
			r.starts = append(r.starts, int32(i))
		}
		before = e
		if entry == r.compaction || e.Parent != store.None {
			compacted = len(r.starts)
		}
	}
	r.starts = append(r.starts, int32(len(r.items)))
	return len(r.starts) - 1, compacted
}

// itemsOf returns the entries of a message's items.
func (r *rollout) itemsOf(seq int) []int32 { return r.items[r.starts[seq]:r.starts[seq+1]] }

// payload seeks an entry, and returns its item or other payload.
func (r *rollout) payload(entry int32) rawjson.Object { return payloadOf(r.Seek(entry)) }

func (r *rollout) ResultAhead(id chain.Value, seq int) bool {
	return seq+2 < len(r.starts) && r.Results.After(id, int(r.itemsOf(seq + 1)[0])-1)
}

// modelAt returns the model that a turn_context names. Files without such records name it in the header, if at all.
func (r *rollout) modelAt(settings int32) store.Model {
	if settings != r.modelOf {
		r.model, r.modelOf = r.payload(settings).Text("model"), settings
	}
	provider, id := cmp.Or(r.provider, "openai"), cmp.Or(r.model, r.headerModel)
	return store.Model{Provider: provider, API: "openai-responses", ID: id}
}

func (r *rollout) LastModel() store.Model { return r.modelAt(r.settings) }

// Preamble has no tools: Codex does not store them.
func (r *rollout) Preamble() store.Preamble {
	prompt := r.payload(r.meta).In("base_instructions|instructions")
	if prompt.JSON.IsObject() {
		prompt = prompt.In("text")
	}
	return store.Preamble{System: prompt.JSON.String()}
}
