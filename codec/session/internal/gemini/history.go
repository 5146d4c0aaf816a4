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
	part rawjson.Object
	// For a call, callID is its id in the common form, and storedID is its id in the file.
	callID, storedID string
	nested           bool // set if the part is inside the functionResponse instead of following it
}

// A run is a sequence of adjacent parts with the same role, which Gemini CLI sends as one content.
type run struct {
	byModel bool
	parts   []sourcedPart
}

// A sourcedPart is a part together with the index of the stored message that it comes from.
type sourcedPart struct {
	rawjson.Object
	from int
}

// History loads the stored messages and converts them to turns. It reports none as compacted, because Gemini CLI's
// compression replaces the list itself.
func (c *chat) History() (length, compacted int) {
	for _, s := range c.list {
		if s != nil {
			c.stored = append(c.stored, c.load(s))
		}
	}
	var calls []block // the blocks of the last reply, among which are its calls
	model := ""
	for _, r := range c.runs() {
		if !r.byModel {
			c.addInput(r.parts, calls)
			continue
		}
		reply := replyOf(r.parts)
		for _, m := range c.stored[reply.first : reply.last+1] {
			model = cmp.Or(m.Text("model"), model)
		}
		reply.model, calls = model, reply.blocks
		c.turns = append(c.turns, reply)
	}
	c.closeCalls()
	for seq, t := range c.turns {
		if t.role == chain.Result {
			c.Results.Add(chain.Quote(t.callID), seq)
		}
	}
	return len(c.turns), 0
}

// A joiner joins the parts of stored messages into runs.
type joiner struct {
	runs []run
	// answered has the ids of the responses since the last reply. Gemini CLI sends only the first response with each
	// id.
	answered map[string]bool
	// afterResponse is set if the last run has a response.
	afterResponse bool
}

// add appends the parts that Gemini CLI would send, and reports whether there were any. The parameter from is the index
// of their stored message.
func (j *joiner) add(byModel bool, from int, parts []rawjson.Object) (added bool) {
	for _, part := range parts {
		id := part.Text("functionResponse.id")
		if isUnsent(part) || id != "" && j.answered[id] {
			continue
		}
		if id != "" {
			j.answered[id] = true
		}
		if len(j.runs) == 0 || j.runs[len(j.runs)-1].byModel != byModel {
			j.runs, j.afterResponse = append(j.runs, run{byModel: byModel}), false
		}
		last := &j.runs[len(j.runs)-1]
		last.parts = append(last.parts, sourcedPart{part, from})
		j.afterResponse, added = j.afterResponse || isResponse(part), true
	}
	return added
}

// runs returns the contents that Gemini CLI would send.
func (c *chat) runs() []run {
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
				j.add(false, workspace, c.stored[workspace].parts)
			}
			thought := len(parts) > 0 || !m.Get("thoughts").Empty()
			if !j.add(true, i, parts) && thought && j.afterResponse && !opensWith(parts, binaryReceipt) {
				j.add(true, i, []rawjson.Object{textPart(chain.Quote(interruptedReply))})
			}
			if held, heldFor = c.unrecorded(i, calls); heldFor == i {
				j.add(false, i, held)
			}
		case m.kind != "user":
		case i == heldFor && len(held) > 0:
			j.add(false, i, slices.Concat(m.parts, held))
		case !isIgnored(m.parts):
			j.add(false, i, m.parts)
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
		function := idAndName(call).With("args", call.Get("args"))
		parts = append(parts, rawjson.Object{}.With("functionCall", function.JSON))
	}
	return parts
}

// idAndName returns an object with only the id and the name of a call.
func idAndName(call rawjson.Object) rawjson.Object {
	return rawjson.Literal("{}").With("id", call.Get("id")).With("name", call.Get("name"))
}

func responsePart(call rawjson.Object, response chain.Value) rawjson.Object {
	return rawjson.Object{}.With("functionResponse", idAndName(call).With("response", response).JSON)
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
			parts = append(parts, responsePart(call, rawjson.Object{}.With("output", result).JSON))
		}
	}
	return parts, after
}

// replyOf returns the turn for a run of the model's parts. Like Gemini CLI, it makes up an id for a call that has none.
func replyOf(parts []sourcedPart) turn {
	t := turn{role: chain.Assistant, first: parts[0].from, last: parts[len(parts)-1].from}
	for i, part := range parts {
		b := block{part: part.Object}
		if isCall(part.Object) {
			call := part.In("functionCall")
			b.storedID, b.callID = call.Text("id"), cmp.Or(commonID(call), fmt.Sprintf("synth%dpart%d", t.first, i))
		}
		t.blocks = append(t.blocks, b)
	}
	return t
}

// addInput adds the turns for a run of the user's parts: a result for each response, with the attachments that follow
// it, and then one user turn with all other parts. A response without an id answers the reply's next call of the same
// tool that has no id either.
func (c *chat) addInput(parts []sourcedPart, reply []block) {
	nameless := make(map[string][]string)
	for _, b := range reply {
		if call := b.part.In("functionCall"); b.callID != "" && commonID(call) == "" {
			nameless[call.Text("name")] = append(nameless[call.Text("name")], b.callID)
		}
	}
	user, inResult := turn{role: chain.User}, false
	for i, part := range parts {
		switch {
		case isResponse(part.Object):
			t := resultOf(part)
			if name := t.response.Text("name"); t.callID == "" && len(nameless[name]) > 0 {
				t.callID, nameless[name] = nameless[name][0], nameless[name][1:]
			}
			t.callID = cmp.Or(t.callID, fmt.Sprintf("synth%dorphan%d", part.from, i))
			c.turns, inResult = append(c.turns, t), true
		case inResult && isMedia(part.Object) && part.from == parts[i-1].from:
			last := &c.turns[len(c.turns)-1]
			last.blocks = append(last.blocks, block{part: part.Object})
		default:
			if len(user.blocks) == 0 {
				user.first = part.from
			}
			user.blocks, user.last, inResult = append(user.blocks, block{part: part.Object}), part.from, false
		}
	}
	if len(user.blocks) > 0 {
		c.turns = append(c.turns, user)
	}
}

func resultOf(part sourcedPart) turn {
	response := part.In("functionResponse")
	t := turn{role: chain.Result, first: part.from, last: part.from, response: response, callID: commonID(response)}
	t.blocks = append(t.blocks, block{part: textPart(responseText(response.In("response"))), nested: true})
	for _, nested := range response.List("parts") {
		t.blocks = append(t.blocks, block{part: nested, nested: true})
	}
	return t
}

// responseText returns the text of a response that has only an "output" or only an "error". For any other response it
// returns the JSON as text.
func responseText(response rawjson.Object) chain.Value {
	for _, name := range []string{"output", "error"} {
		if text := response.Get(name); len(response.Names()) == 1 && text.IsString() && !text.Blank() {
			return text
		}
	}
	return chain.Quote(cmp.Or(rawjson.Compact(response.JSON).String(), "{}"))
}

// closeCalls adds an error result for each call at the end of the history, as Gemini CLI does before the next prompt.
func (c *chat) closeCalls() {
	if len(c.turns) == 0 {
		return
	}
	last := c.turns[len(c.turns)-1]
	for _, b := range last.blocks {
		if b.callID != "" {
			t := resultOf(sourcedPart{responsePart(b.part.In("functionCall"), chain.Value(lostResponse)), last.last})
			t.callID = b.callID
			c.turns = append(c.turns, t)
		}
	}
}
