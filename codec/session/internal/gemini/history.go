package gemini

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// Gemini CLI sends these texts in place of a reply or a result that it does not have.
const (
	interruptedReply = "[The previous response was interrupted before it completed.]"
	lostResponse     = `{"error":"Response was lost or interrupted."}`
	canceledResponse = `{"output":"Command execution was interrupted or cancelled before completion. ` +
		`It may have executed partially or completed — check system state before running again.",` +
		`"error":"Operation interrupted or cancelled."}`
	binaryReceipt = "Binary content received. Proceeding with analysis."
)

// A turn is a message of the history.
type turn struct {
	role chain.Role
	// first and last are the indexes of the stored messages that the turn is made of.
	first, last int
	blocks      []block
	model       string
	// For a result, these are its functionResponse and the id of its call in the common form.
	response rawjson.Object
	callID   string
	added    bool // set if an edit added the turn
}

// A block is a part that is sent to the model. In a result, the first block holds the text of the response.
type block struct {
	rawjson.Object
	from int // the index of the stored message that it comes from
	// For a call, callID is its id in the common form, and storedID is its id in the file.
	callID, storedID string
	nested           bool // set if the part is inside the functionResponse instead of following it
}

// History loads the stored messages and converts them to turns. It reports none as compacted, because Gemini CLI's
// compression replaces the list itself.
func (c *chat) History() (length, compacted int) {
	for _, s := range c.list {
		if s != nil {
			c.stored = append(c.stored, c.load(s))
		}
	}
	var reply turn
	for _, run := range c.runs() {
		if run.role == chain.User {
			c.addInput(run.blocks, reply.blocks)
			continue
		}
		run.model = cmp.Or(modelOf(c.stored[run.first:run.last+1]), reply.model)
		reply = run
		for i, b := range reply.blocks {
			// Like Gemini CLI, make up an id for a call that has none.
			if call := b.In("functionCall"); isCall(b.Object) {
				reply.blocks[i].storedID = call.Text("id")
				reply.blocks[i].callID = cmp.Or(commonID(call), fmt.Sprintf("synth%dpart%d", run.first, i))
			}
		}
		c.turns = append(c.turns, reply)
	}
	// Gemini CLI gives an error result to each call at the end of the history before it sends the next prompt.
	if len(c.turns) > 0 {
		for _, b := range c.turns[len(c.turns)-1].blocks {
			if b.callID != "" {
				lost := responsePart(b.In("functionCall"), chain.Value(lostResponse))
				c.addResult(block{Object: lost, from: reply.last}, b.callID)
			}
		}
	}
	return len(c.turns), 0
}

// modelOf returns the last model that the messages name, or "".
func modelOf(messages []message) (id string) {
	for _, m := range messages {
		id = cmp.Or(m.Text("model"), id)
	}
	return id
}

// A joiner joins the parts of stored messages into runs. A run has adjacent parts of the user or of the model, which
// Gemini CLI sends as one content.
type joiner struct {
	runs []turn
	// answered has the ids of the responses since the last reply. Gemini CLI sends only the first response with each
	// id.
	answered map[string]bool
	// afterResponse is set if the last run has a response.
	afterResponse bool
}

// add appends the parts that Gemini CLI would send, and reports whether there were any. The parameter from is the index
// of their stored message.
func (j *joiner) add(role chain.Role, from int, parts []rawjson.Object) (added bool) {
	for _, part := range parts {
		id := part.Text("functionResponse.id")
		if isUnsent(part) || id != "" && j.answered[id] {
			continue
		}
		if id != "" {
			j.answered[id] = true
		}
		if len(j.runs) == 0 || j.runs[len(j.runs)-1].role != role {
			j.runs, j.afterResponse = append(j.runs, turn{role: role, first: from}), false
		}
		last := &j.runs[len(j.runs)-1]
		last.blocks, last.last = append(last.blocks, block{Object: part, from: from}), from
		j.afterResponse, added = j.afterResponse || isResponse(part), true
	}
	return added
}

// runs returns the contents that Gemini CLI would send.
func (c *chat) runs() []turn {
	j := joiner{answered: make(map[string]bool)}
	var held []rawjson.Object // responses that are stored only in a reply's toolCalls
	heldFor, workspace := -1, -1
	for i, m := range c.stored {
		switch {
		case m.kind == "gemini":
			j.answered = make(map[string]bool)
			calls := m.List("toolCalls")
			parts := replyParts(m, calls)
			// A request cannot start with a reply, so the description of the workspace comes first.
			if len(j.runs) == 0 && workspace >= 0 && len(parts) > 0 {
				j.add(chain.User, workspace, c.stored[workspace].parts)
			}
			thought := len(parts) > 0 || !m.Get("thoughts").Empty()
			if !j.add(chain.Assistant, i, parts) && thought && j.afterResponse && !opensWith(parts, binaryReceipt) {
				j.add(chain.Assistant, i, []rawjson.Object{textPart(chain.Quote(interruptedReply))})
			}
			if held, heldFor = c.unrecorded(i, calls); heldFor == i {
				j.add(chain.User, i, held)
			}
		case m.kind != "user":
		case i == heldFor && len(held) > 0:
			j.add(chain.User, i, slices.Concat(m.parts, held))
		case !isIgnored(m.parts):
			j.add(chain.User, i, m.parts)
		case opensWith(m.parts, contextTag):
			workspace = i
		}
	}
	return j.runs
}

// replyParts returns the parts of a reply, with a functionCall for each of its toolCalls unless the content has them.
func replyParts(m message, calls []rawjson.Object) []rawjson.Object {
	if m.hasWholeReply() {
		return m.parts
	}
	parts := slices.Clone(m.parts)
	for _, call := range calls {
		const part = `{"functionCall":{"id":%s,"name":%s,"args":%s}}`
		parts = append(parts, rawjson.Literal(part, call.Get("id"), call.Get("name"), call.Get("args")))
	}
	return parts
}

func responsePart(call rawjson.Object, response chain.Value) rawjson.Object {
	const part = `{"functionResponse":{"id":%s,"name":%s,"response":%s}}`
	return rawjson.Literal(part, call.Get("id"), call.Get("name"), response)
}

// unrecorded returns responses for those calls of a reply that no following user message answers. It also returns the
// stored message after which to send them: the first that has a response, or else the reply itself.
func (c *chat) unrecorded(reply int, calls []rawjson.Object) (parts []rawjson.Object, after int) {
	recorded, after := make(map[string]bool), reply
	for i := reply + 1; i < len(c.stored) && c.stored[i].kind != "gemini"; i++ {
		for _, part := range c.stored[i].parts {
			if c.stored[i].kind != "user" || !isResponse(part) {
				continue
			}
			recorded[part.Text("functionResponse.id")] = true
			if after == reply {
				after = i
			}
		}
	}
	for _, call := range calls {
		switch result := call.Get("result"); {
		case recorded[call.Text("id")]:
		case result.IsArray() || result.IsObject():
			parts = append(parts, partsOf(result)...)
		case result.Empty():
			parts = append(parts, responsePart(call, chain.Value(canceledResponse)))
		default:
			parts = append(parts, responsePart(call, rawjson.Fill(`{"output":%s}`, result)))
		}
	}
	return parts, after
}

// addInput adds the turns for a run of the user's parts: a result for each response, with the attachments that follow
// it, and then one user turn with all other parts. A response without an id answers the reply's next call of the same
// tool that has no id either.
func (c *chat) addInput(parts, reply []block) {
	nameless := make(map[string][]string)
	for _, b := range reply {
		if call := b.In("functionCall"); b.callID != "" && commonID(call) == "" {
			nameless[call.Text("name")] = append(nameless[call.Text("name")], b.callID)
		}
	}
	var said []block
	inResult := false
	for i, part := range parts {
		switch response := part.In("functionResponse"); {
		case isResponse(part.Object):
			id, name := commonID(response), response.Text("name")
			if id == "" && len(nameless[name]) > 0 {
				id, nameless[name] = nameless[name][0], nameless[name][1:]
			}
			c.addResult(part, cmp.Or(id, fmt.Sprintf("synth%dorphan%d", part.from, i)))
			inResult = true
		case inResult && isMedia(part.Object) && part.from == parts[i-1].from:
			last := &c.turns[len(c.turns)-1]
			last.blocks = append(last.blocks, part)
		default:
			said, inResult = append(said, part), false
		}
	}
	if said != nil {
		c.turns = append(c.turns, turn{role: chain.User, first: said[0].from, last: said[len(said)-1].from, blocks: said})
	}
}

func (c *chat) addResult(part block, callID string) {
	t := turn{role: chain.Result, first: part.from, last: part.from, response: part.In("functionResponse"), callID: callID}
	t.blocks = []block{{Object: textPart(responseText(t.response.In("response"))), nested: true}}
	for _, nested := range t.response.List("parts") {
		t.blocks = append(t.blocks, block{Object: nested, nested: true})
	}
	c.Results.Add(chain.Quote(callID), len(c.turns))
	c.turns = append(c.turns, t)
}

// responseText returns the text of a response that has only an "output" or only an "error". For any other response it
// returns the JSON as text.
func responseText(response rawjson.Object) chain.Value {
	if text := response.Get("output|error"); len(response.Names()) == 1 && text.IsString() && !text.Blank() {
		return text
	}
	return chain.Quote(cmp.Or(rawjson.Compact(response.JSON).String(), "{}"))
}
