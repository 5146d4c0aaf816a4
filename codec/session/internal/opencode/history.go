package opencode

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A compaction has indexes into the stored messages. The history is [prompt:end], which is the request for a summary
// and the summary, then [tail:prompt], which is what the compaction keeps, and then [end:]. If there is no compaction,
// all three are zero.
type compaction struct{ tail, prompt, end int }

// A turn is a message of the history.
type turn struct {
	role   chain.Role
	blocks []block
	// first and last locate the turn's first and last part. For a result, both are its tool part.
	first, last place
}

// A place locates a part: the index of its message in export.active, and its index in that message.
type place struct{ message, part int }

// A block is a block in the common form, with the place of the part that it comes from.
type block struct {
	rawjson.Object
	place
	// more is the number of following parts that were joined into this block.
	more int
	// attachment is the stored file, if the block is an attachment of a result.
	attachment rawjson.Object
}

// History reports no message as compacted. Rules remove the signatures of compacted replies, but opencode goes on
// sending the signatures of the replies that a compaction keeps.
func (x *export) History() (length, compacted int) {
	c := x.lastCompaction()
	x.compaction = c
	x.active = x.loadAll(slices.Concat(x.outlines[c.prompt:c.end], x.outlines[c.tail:c.prompt], x.outlines[c.end:]))
	x.model = x.currentModel()
	x.api = apiOf(x.model, x.active)
	if x.isV2 && len(x.active) > 0 && x.active[0].compaction {
		x.addKept(x.active[0])
	}
	for i, m := range x.active {
		if m.byUser {
			x.addPrompt(i)
		} else if m.isSentReply() {
			x.addReply(i)
		}
	}
	return len(x.turns), 0
}

// lastCompaction returns the last compaction whose summary was finished.
func (x *export) lastCompaction() compaction {
	summaries := make(map[string]int) // the index of each summary, by the id of its prompt
	for i, o := range slices.Backward(x.outlines) {
		if x.isV2 && o.compaction { // it is one message, with the summary
			return compaction{i, i, i}
		}
		if o.summary && o.succeeded {
			summaries[o.parent] = i
		}
		if summary, ok := summaries[o.id]; ok && o.compaction {
			c := compaction{tail: x.find(o.tail), prompt: i, end: summary + 1}
			switch {
			case o.tail == "":
				c.tail = i
			case c.tail < 0 || c.tail > i: // opencode does not find the tail, and so sends all messages
				return compaction{}
			}
			return c
		}
	}
	return compaction{}
}

// isSentReply reports whether m is a reply that opencode sends to the model. It sends no failed reply, and sends a
// reply that the user stopped only if it has more than reasoning.
func (m *message) isSentReply() bool {
	said := func(part rawjson.Object) bool { return !is(part, "step-start") && !is(part, "reasoning") }
	return m.info.Is("role|type", "assistant") && !m.failed &&
		(!m.info.Get("error").Exists() || slices.ContainsFunc(m.parts, said))
}

func is(part rawjson.Object, kind string) bool { return part.Is("type", kind) }

func (x *export) partAt(p place) rawjson.Object { return x.active[p.message].parts[p.part] }

func (x *export) addPrompt(message int) {
	var blocks []block
	for i, part := range x.active[message].parts {
		if b := promptBlock(part); b.JSON != nil {
			blocks = append(blocks, block{Object: b, place: place{message, i}})
		}
	}
	x.addTurn(chain.User, blocks)
}

// addReply adds a reply for each step of a message, each followed by its results.
func (x *export) addReply(message int) {
	m := x.active[message]
	own := modelOf(m.info) == x.model
	for start := 0; start < len(m.parts); {
		end := start + 1
		for end < len(m.parts) && !is(m.parts[end], "step-start") {
			end++
		}
		blocks := x.replyBlocks(m.parts[start:end], place{message, start}, own)
		x.addTurn(chain.Assistant, blocks)
		for _, b := range blocks {
			if is(b.Object, "toolCall") {
				x.Results.Add(b.Get("id"), len(x.turns))
				x.turns = append(x.turns, turn{chain.Result, resultBlocks(x.partAt(b.place), b.place), b.place, b.place})
			}
		}
		start = end
	}
}

// addTurn adds a turn. It joins adjacent turns of the same role, except for OpenAI's two APIs, which accept them apart.
func (x *export) addTurn(role chain.Role, blocks []block) {
	if len(blocks) == 0 {
		return
	}
	joins := x.api != responsesAPI && x.api != chatAPI
	if len(x.turns) == 0 || x.turns[len(x.turns)-1].role != role || !joins || x.isApart(blocks[0].place) {
		x.turns = append(x.turns, turn{role: role, first: blocks[0].place})
	}
	t := &x.turns[len(x.turns)-1]
	t.blocks, t.last = append(t.blocks, blocks...), blocks[len(blocks)-1].place
}

// isApart reports whether a part stays out of the last turn, because opencode wrote the message of only one of them.
// Otherwise a rewind of the prompt after a summary would drop the summary too.
func (x *export) isApart(at place) bool {
	return x.active[at.message].synthetic != x.active[x.turns[len(x.turns)-1].first.message].synthetic
}
