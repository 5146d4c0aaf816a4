package gemini

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A message is a stored message with its patches applied.
type message struct {
	rawjson.Object
	entry int32
	kind  string // the member "type", such as "user" or "gemini"
	parts []rawjson.Object
}

// load reads the message in a slot.
func (c *chat) load(s *slot) message {
	o := c.Stored(s.entry)
	var content chain.Value
	results := make(map[string]chain.Value)
	for _, entry := range s.patches {
		patch := c.Stored(entry)
		if v := patch.Get("content"); v != nil {
			content = v
		}
		for _, call := range patch.List("toolCalls") {
			if v := call.Get("result"); v != nil {
				results[call.Text("id")] = v
			}
		}
	}
	if content != nil {
		o = o.With("content", content)
	}
	if len(results) > 0 && o.Get("toolCalls").IsArray() {
		calls := o.List("toolCalls")
		for i, call := range calls {
			if v, ok := results[call.Text("id")]; ok {
				calls[i] = call.With("result", v)
				delete(results, call.Text("id"))
			}
		}
		o = o.With("toolCalls", rawjson.Array(calls))
	}
	return messageOf(o, s.entry)
}

func messageOf(o rawjson.Object, entry int32) message {
	return message{o, entry, o.Text("type"), partsOf(o.Get("content"))}
}

// partsOf returns the parts of content, which is a string, a part, or a list of those.
func partsOf(content chain.Value) []rawjson.Object {
	parts := rawjson.Split(content).List("")
	if !content.IsArray() && !content.Empty() {
		parts = append(parts, rawjson.Split(content))
	}
	for i, part := range parts {
		if part.JSON.IsString() {
			parts[i] = textPart(part.JSON)
		}
	}
	return parts
}

func textPart(text chain.Value) rawjson.Object { return rawjson.Literal(`{"text":%s}`, text) }

func isCall(part rawjson.Object) bool     { return part.Get("functionCall").IsObject() }
func isResponse(part rawjson.Object) bool { return part.Get("functionResponse").IsObject() }
func isThought(part rawjson.Object) bool  { return part.Is("thought", "true") }

func isMedia(part rawjson.Object) bool {
	return part.Get("inlineData").IsObject() || part.Get("fileData").IsObject()
}

// isUnsent reports whether Gemini CLI leaves a part out of its requests, because the part is a thought or is empty.
func isUnsent(part rawjson.Object) bool {
	isOther := func(name string) bool {
		return name != "text" && name != "thought" && name != "thoughtSignature" && name != "callIndex"
	}
	return isThought(part) || part.Get("text").Empty() && !slices.ContainsFunc(part.Names(), isOther)
}

// hasWholeReply reports whether the content is the reply as the model sent it, with its calls. Otherwise the calls are
// only in toolCalls.
func (m message) hasWholeReply() bool {
	return slices.ContainsFunc(m.parts, isCall) || slices.ContainsFunc(m.parts, isThought)
}

// contextTag starts the message in which Gemini CLI describes the workspace. On resuming, it replaces that message.
const contextTag = "<session_context>"

// firstText returns the first text among the parts that is not blank. If a part other than text comes before any such
// text, ok is false.
func firstText(parts []rawjson.Object) (text []byte, ok bool) {
	for _, part := range parts {
		if part.Get("text") == nil && !isUnsent(part) {
			return nil, false
		}
		if text := bytes.TrimSpace(part.Get("text").Bytes()); len(text) > 0 {
			return text, true
		}
	}
	return nil, true
}

func opensWith(parts []rawjson.Object, prefix string) bool {
	text, _ := firstText(parts)
	return bytes.HasPrefix(text, []byte(prefix))
}

// isIgnored reports whether Gemini CLI leaves out a user message when it resumes. It does so if the message is blank,
// looks like a command, or is context that Gemini CLI added itself.
func isIgnored(parts []rawjson.Object) bool {
	text, ok := firstText(parts)
	return ok && (len(text) == 0 || text[0] == '/' || text[0] == '?' ||
		bytes.HasPrefix(text, []byte(contextTag)) || bytes.HasPrefix(text, []byte("<hook_context>")))
}

// commonID returns the id of a call or a response in the common form: "ls__a-1" becomes "a1". Gemini CLI strips the
// tool's name before it sends an id. Only letters and digits are kept, because the rules for Google allow no others,
// and would otherwise change every call of a healthy chat.
func commonID(function rawjson.Object) string {
	const others = lazyregexp.Regexp(`[^a-zA-Z0-9]+`)
	return others.Replace(strings.TrimPrefix(function.Text("id"), function.Text("name")+"__"), "")
}
