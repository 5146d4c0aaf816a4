package gemini

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A message is a stored message with its patches applied.
type message struct {
	rawjson.Object
	entry int32
	kind  string // its type
	parts []rawjson.Object
}

// load reads the message in a slot.
func (c *chat) load(s *slot) (message, error) {
	data, err := c.JSON(c.Entries.At(s.entry))
	if err != nil {
		return message{}, err
	}
	o := rawjson.Split(data)
	var content chain.Value
	results := make(map[string]chain.Value)
	for _, entry := range s.patches {
		data, err := c.JSON(c.Entries.At(entry))
		if err != nil {
			return message{}, err
		}
		patch := rawjson.Split(data)
		if v := patch.Get("content"); v != nil {
			content = v
		}
		for _, call := range rawjson.Elements(patch.Get("toolCalls")) {
			if v := call.Get("result"); v != nil {
				results[call.Text("id")] = v
			}
		}
	}
	if content != nil {
		o = o.With("content", content)
	}
	if len(results) > 0 && o.Get("toolCalls").IsArray() {
		calls := rawjson.Elements(o.Get("toolCalls"))
		for i, call := range calls {
			if v, ok := results[call.Text("id")]; ok {
				calls[i] = call.With("result", v)
				delete(results, call.Text("id"))
			}
		}
		o = o.With("toolCalls", rawjson.Array(calls))
	}
	return messageOf(o, s.entry), nil
}

func messageOf(o rawjson.Object, entry int32) message {
	return message{o, entry, o.Text("type"), partsOf(o.Get("content"))}
}

// partsOf returns the parts of content, which is a string, a part, or a list of those.
func partsOf(content chain.Value) []rawjson.Object {
	parts := rawjson.Elements(content)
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

func textPart(text chain.Value) rawjson.Object { return rawjson.Object{}.With("text", text) }

func isCall(part rawjson.Object) bool     { return part.Get("functionCall").IsObject() }
func isResponse(part rawjson.Object) bool { return part.Get("functionResponse").IsObject() }
func isThought(part rawjson.Object) bool  { return part.Get("thought").Is("true") }

func isMedia(part rawjson.Object) bool {
	return part.Get("inlineData").IsObject() || part.Get("fileData").IsObject()
}

// isUnsent reports whether the agent strips a part from its requests, as a thought or as empty.
func isUnsent(part rawjson.Object) bool {
	known := 0
	for _, name := range []string{"text", "thought", "thoughtSignature", "callIndex"} {
		if part.Get(name) != nil {
			known++
		}
	}
	return isThought(part) || part.Get("text").Empty() && part.Len() == known
}

// hasWholeReply reports whether the content has the reply's calls, so that toolCalls adds none.
func (m message) hasWholeReply() bool {
	return slices.ContainsFunc(m.parts, isCall) || slices.ContainsFunc(m.parts, isThought)
}

// contextTag opens the message in which the agent describes the workspace. It writes that anew when it resumes.
const contextTag = "<session_context>"

// opening returns the first text of the parts that is not blank. It is not ok if anything but text precedes it.
func opening(parts []rawjson.Object) (text []byte, ok bool) {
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
	text, _ := opening(parts)
	return bytes.HasPrefix(text, []byte(prefix))
}

// isIgnored reports whether the agent leaves out a user's message when it resumes: one that is
// blank, looks like a command, or is context of its own.
func isIgnored(parts []rawjson.Object) bool {
	text, ok := opening(parts)
	return ok && (len(text) == 0 || text[0] == '/' || text[0] == '?' ||
		bytes.HasPrefix(text, []byte(contextTag)) || bytes.HasPrefix(text, []byte("<hook_context>")))
}

// commonID returns the id of a call or a response in the common form. The agent takes the tool's
// name off the stored id when it sends it. Only letters and digits are kept of the rest, since the
// rules for Google want no others, and would otherwise change every call of a healthy chat.
func commonID(function rawjson.Object) string {
	id := strings.TrimPrefix(function.Text("id"), function.Text("name")+"__")
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, id)
}
