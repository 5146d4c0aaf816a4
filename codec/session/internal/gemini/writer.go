package gemini

import (
	"fmt"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// A writer builds the list of stored messages for a copy.
type writer struct {
	*chat
	id  string
	out []message
	// next is the first stored message that keep has not seen. Those before rewritten have been written anew.
	next, rewritten int
	// reused has the stored messages whose id a rewritten message has already taken.
	reused map[int]bool
}

// keep copies the stored messages up to end unchanged. Among those that were written anew, it keeps only the ones that
// are merely displayed, such as warnings.
func (w *writer) keep(end int) {
	for ; w.next < end; w.next++ {
		if m := w.stored[w.next]; w.next >= w.rewritten || m.kind != "user" && m.kind != "gemini" {
			w.out = append(w.out, m)
		}
	}
}

func (w *writer) add(o rawjson.Object) { w.out = append(w.out, messageOf(o, store.None)) }

// write stores turns. Each reply is stored together with the results that follow it.
func (w *writer) write(turns []turn) {
	for len(turns) > 0 {
		t, end := turns[0], 1
		for t.role != chain.User && end < len(turns) && turns[end].role == chain.Result {
			end++
		}
		switch t.role {
		case chain.Assistant:
			w.writeReply(t, turns[1:end])
		case chain.Result:
			w.writeResults(turns[:end])
		default:
			w.writeUser(t)
		}
		turns = turns[end:]
	}
}

// base returns the message to write a turn into: the stored message that the turn came from, or else a new message of
// this kind.
func (w *writer) base(t turn, kind string) message {
	var near message
	if t.first < len(w.stored) {
		near = w.stored[t.first]
	}
	if !t.added && near.kind == kind && !w.reused[t.first] {
		w.reused[t.first] = true
		return near
	}
	id, stamp := chain.Quote(fmt.Sprintf("%s-%d", w.id, len(w.out))), near.Get("timestamp")
	return message{Object: rawjson.Literal(`{"id":%s,"timestamp":%s,"type":%s}`, id, stamp, chain.Quote(kind))}
}

func (w *writer) writeUser(t turn) {
	var parts []rawjson.Object
	for _, b := range t.blocks {
		parts = append(parts, b.Object)
	}
	if text, ok := firstText(parts); ok && len(text) == 0 {
		return
	}
	if isIgnored(parts) && !opensWith(parts, contextTag) { // Gemini CLI would skip it as a command
		parts = slices.Insert(parts, 0, textPart(chain.Quote("[message]")))
	}
	w.add(w.base(t, "user").With("content", rawjson.Array(parts)))
}

func (w *writer) writeResults(results []turn) {
	var parts []rawjson.Object
	for _, t := range results {
		parts = append(parts, t.resultParts()...)
	}
	if len(parts) > 0 {
		w.add(w.base(results[0], "user").With("content", rawjson.Array(parts)))
	}
}

// resultParts returns a result's functionResponse, followed by the attachments that are not nested in it.
func (t turn) resultParts() []rawjson.Object {
	parts := []rawjson.Object{rawjson.Literal(`{"functionResponse":%s}`, t.response.JSON)}
	for _, b := range t.blocks {
		if !b.nested && !isText(b) {
			parts = append(parts, b.Object)
		}
	}
	return parts
}

// writeReply stores a reply and its results. The calls go into toolCalls, and also into the content if the original
// reply had them there.
func (w *writer) writeReply(t turn, results []turn) {
	base := w.base(t, "gemini")
	calls, unmatched := w.toolCalls(t, results)
	parts := slices.DeleteFunc(slices.Clone(base.parts), func(part rawjson.Object) bool { return !isThought(part) })
	for _, b := range t.blocks {
		if b.callID == "" {
			parts = append(parts, b.Object)
		} else if base.hasWholeReply() {
			parts = append(parts, b.With("functionCall", b.function().JSON))
		}
	}
	content := rawjson.Array(parts)
	if len(parts) == 0 {
		content = chain.Quote("")
	} else if len(parts) == 1 && slices.Equal(parts[0].Names(), []string{"text"}) && !base.Get("content").IsArray() {
		content = parts[0].Get("text")
	}
	if len(t.blocks) > 0 {
		w.add(base.With("content", content).WithList("toolCalls", calls))
	}
	// The versions that wrote single documents send the results in toolCalls, and would send a second copy too.
	if w.IsDocument {
		results = unmatched
	}
	w.writeResults(results)
}

// function returns the functionCall of a block. A call that was stored without an id gets the one that History made up.
func (b block) function() rawjson.Object {
	call := b.In("functionCall")
	if commonID(call) == "" {
		return call.WithText("id", b.callID)
	}
	return call
}

// toolCalls returns the toolCalls member of a reply, in which each call holds its result, and the results that match no
// call. It updates each matched result to the stored id and name of its call.
func (w *writer) toolCalls(reply turn, results []turn) (calls []rawjson.Object, unmatched []turn) {
	records := make(map[string]rawjson.Object)
	for i := reply.first; i <= reply.last && !reply.added; i++ {
		for _, call := range w.stored[i].List("toolCalls") {
			records[call.Text("id")] = call
		}
	}
	// open has the indexes of the calls that have no result yet, by their id in the common form.
	open := make(map[string][]int)
	for _, b := range reply.blocks {
		if b.callID == "" {
			continue
		}
		function := b.function()
		call, ok := records[b.storedID]
		if !ok {
			call = rawjson.Literal(`{"status":"success"}`)
		}
		open[b.callID] = append(open[b.callID], len(calls))
		call = call.With("id", function.Get("id")).With("name", function.Get("name"))
		calls = append(calls, call.With("args", function.Get("args")).With("result", nil))
	}
	for i := range results {
		t := &results[i]
		waiting := open[t.callID]
		if len(waiting) == 0 {
			unmatched = append(unmatched, *t)
			continue
		}
		call := &calls[waiting[0]]
		t.response = t.response.With("id", call.Get("id")).With("name", call.Get("name"))
		*call, open[t.callID] = call.With("result", rawjson.Array(t.resultParts())), waiting[1:]
	}
	return calls, unmatched
}
