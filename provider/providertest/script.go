package providertest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// An Answer is what a scripted [Server] replies to one request. The server writes it in the format of
// that request. The zero Answer is a reply with no content.
type Answer struct {
	// Text is what the model says, before any calls.
	Text string
	// Calls are the tool calls that the model makes. The server gives each a unique id, and adds any
	// signature or reasoning that the provider expects to be sent back with them.
	Calls []Call

	// Refusal, if not nil, is sent in the API's error shape in place of a reply.
	// Its Status is from 400 to 599, or zero for 400. An empty Constraint is
	// recorded as "script/refusal".
	Refusal *Refusal
	// InStream sends the Refusal inside a stream with status 200, before any output. A request that
	// does not stream gets the status of the Refusal as usual.
	InStream bool
}

// A Call is the model's call of a tool.
type Call struct {
	Name      string
	Arguments string // a JSON object; empty means {}
}

// Script makes the server give the answers in order, and [Reply] once they run out.
// It replaces any earlier script.
//
// A request uses up no answer if it is refused for its history or for [Limits], or
// if it only counts tokens or compacts. An answer with an invalid status or invalid
// arguments becomes a 400 that says so.
func (s *Server) Script(answers ...Answer) {
	answers = slices.Clone(answers)
	s.ScriptFunc(func(n int, _ Request) Answer {
		if n < len(answers) {
			return answers[n]
		}
		return Answer{Text: Reply}
	})
}

// ScriptFunc is like [Server.Script], but calls a function for each answer. The requests that reach
// the function are numbered from zero. The function may use the server, must not change the request,
// and runs concurrently if requests overlap. A nil function removes the script.
func (s *Server) ScriptFunc(answer func(n int, req Request) Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.turn = answer, 0
}

// applyAnswer turns a scripted answer into a reply with new ids. If the answer is a refusal,
// applyAnswer instead records it in r and in s.requests[index].
func (s *Server) applyAnswer(a Answer, r *review, index int) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.scriptedRefusal(a)
	if len(r.refusals) > 0 {
		s.requests[index].Err = errors.Join(r.refusals...)
		return reply{}
	}
	s.replies++
	out := reply{number: 1 + s.replies, text: a.Text} // 1 is for unscripted replies
	for _, c := range a.Calls {
		s.calls++
		out.calls = append(out.calls, call{s.calls, c.Name, cmp.Or(c.Arguments, "{}")})
	}
	return out
}

func (r *review) scriptedRefusal(a Answer) {
	const invalid = "script/invalid-answer"
	if a.Refusal != nil {
		status := cmp.Or(a.Refusal.Status, http.StatusBadRequest)
		if status < 400 || status > 599 {
			r.refuse(invalid, "providertest: the scripted status %d is not from 400 to 599", status)
			return
		}
		r.refuseWith(status, cmp.Or(a.Refusal.Constraint, "script/refusal"), "%s", a.Refusal.Message)
		r.inStream = a.InStream
		return
	}
	for _, c := range a.Calls {
		if c.Arguments != "" && decodeObject([]byte(c.Arguments)) == nil {
			r.refuse(invalid, "providertest: the scripted arguments of %s are not a JSON object: %s", c.Name, c.Arguments)
		}
	}
}

// A reply is an accepted [Answer], with the numbers from which its ids are made.
type reply struct {
	number int
	text   string
	calls  []call
}

// A replyPart is a block, step or item of a reply. A plain response holds it whole, and a
// stream sends its start and then its deltas.
type replyPart struct {
	whole, start object
	deltas       []object
}

func wholes(parts []replyPart) []object {
	all := []object{}
	for _, part := range parts {
		all = append(all, part.whole)
	}
	return all
}

// partEvents streams parts as Anthropic and Interactions do. The member typeKey names each event: the part's
// name, the separator, and start, delta or stop.
func partEvents(parts []replyPart, typeKey, name, separator string) (events []object) {
	for i, part := range parts {
		events = append(events, object{typeKey: name + separator + "start", "index": i, name: part.start})
		for _, delta := range part.deltas {
			events = append(events, object{typeKey: name + separator + "delta", "index": i, "delta": delta})
		}
		events = append(events, object{typeKey: name + separator + "stop", "index": i})
	}
	return events
}

// reasoning is the text of the model's thinking, for providers that expect it to be sent back.
const reasoning = "A tool will help."

func (out reply) id(prefix string) string { return fmt.Sprint(prefix, out.number) }

func (out reply) signature() string {
	return base64.StdEncoding.EncodeToString([]byte(out.id("providertest-signature-")))
}

// stopReason returns calling if the reply has calls, and otherwise finished.
func (out reply) stopReason(finished, calling string) string {
	if len(out.calls) > 0 {
		return calling
	}
	return finished
}

type call struct {
	number    int
	name      string
	arguments string
}

// id returns the prefix and nine digits. With an empty prefix that is the form Mistral requires.
func (c call) id(prefix string) string { return fmt.Sprintf("%s%09d", prefix, c.number) }

func (c call) input() json.RawMessage { return json.RawMessage(c.arguments) }

// fragments splits the arguments, so that a client has to join a stream's deltas.
func (c call) fragments() []string {
	runes := []rune(c.arguments)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// deltas returns an event of this type for each fragment, with the fragment in the named member.
func (c call) deltas(kind, member string) []object {
	halves := c.fragments()
	return []object{{"type": kind, member: halves[0]}, {"type": kind, member: halves[1]}}
}
