// Package prose finds and edits the text in a request. Every string is text unless a
// [Vocabulary] says otherwise, so what nobody has described yet is reached too.
package prose

import "strings"

// A Class says what a member holds. The elements of a list have the list's class.
type Class uint8

// The classes. A string that does not look like what its class says is text.
const (
	// Plain is text, or an object whose members have their own classes.
	Plain Class = iota
	// Label is a type, an id or encrypted state, if it is spelled like one.
	Label
	// CallID pairs a call with its result, however it is spelled.
	CallID
	// Signature is a label that is void once the object around it changes.
	Signature
	// Tool is an id if the request's tools have that name too.
	Tool
	// Payload is base64 or a data URL.
	Payload
	// Link may be a data URL.
	Link
	// Data is JSON that follows no format, so that all its strings and names are text.
	Data
	// Arguments is Data, which may stand inside a string.
	Arguments
	// Output is Data, unless it is an object with a type, which is a Record.
	Output
	// Record may be a block or a tool's own JSON. It is Plain, but "id" is text at any depth.
	Record
	// Variables is an object whose members are all Plain, whatever they are called.
	Variables
)

// A Vocabulary says which strings of a format are not text.
type Vocabulary struct {
	// Classes is keyed by a member's name, or by "owner.name", which wins. The owner is
	// the type of the member's object, or the name of the member that holds that object.
	Classes map[string]Class
	// Choices has the constants that a member of this name can hold, apart by spaces.
	// Any other value is text.
	Choices map[string]string
}

// common is what formats share. It holds in each, since gateways and clients mix them.
var common = Vocabulary{
	Classes: map[string]Class{
		"type": Label, "id": Label, "file_id": Label, "encrypted_content": Label, "redacted_thinking.data": Label,
		"media_type": Label, "mediaType": Label, "mime_type": Label, "mimeType": Label,
		"call_id": CallID, "tool_call_id": CallID, "tool_use_id": CallID, "tool_use.id": CallID, "tool_calls.id": CallID,
		"signature": Signature, "thought_signature": Signature, "thoughtSignature": Signature,
		"name": Tool, "tool_name": Tool,
		"base64.data": Payload, "input_audio.data": Payload, "input_audio": Link, "file_data": Link,
		"url": Link, "image_url": Link, "video_url": Link, "audio_url": Link, "document_url": Link,
		"arguments": Arguments, "args": Arguments, "tool_use.input": Arguments,
		"input": Data, "json": Data, "response": Data, "metadata": Data, "structuredContent": Data, "structured_content": Data,
		"data": Output, "output": Output, "result": Output,
	},
	Choices: map[string]string{
		"role":   "system developer user assistant model tool function USER MODEL",
		"status": "in_progress completed incomplete failed running searching interpreting generating calling success error",
		"detail": "auto low high original",
		"ttl":    "5m 1h",
		"mode":   "explicit",
		"effort": "none minimal low medium high xhigh max",
	},
}

// lookup returns the class of a key in the format's own vocabulary, or else in the common one.
func (v *Vocabulary) lookup(key []byte) (class Class, ok bool) {
	if class, ok = v.Classes[string(key)]; !ok {
		class, ok = common.Classes[string(key)]
	}
	return class, ok
}

// classOf returns the class of a member, given the type and the holder of its object.
func (v *Vocabulary) classOf(kind, holder, name []byte) Class {
	const longest = 64 // no key is longer, and an owner is not copied for each of its members
	var buf [2 * longest]byte
	for _, owner := range [...][]byte{kind, holder} {
		if len(owner) > longest {
			continue
		}
		if class, ok := v.lookup(append(append(append(buf[:0], owner...), '.'), name...)); ok {
			return class
		}
	}
	class, _ := v.lookup(name)
	return class
}

func (v *Vocabulary) isChoice(name []byte, value string) bool {
	choices, ok := v.Choices[string(name)]
	if !ok {
		choices = common.Choices[string(name)]
	}
	for choice := range strings.FieldsSeq(choices) {
		if choice == value {
			return true
		}
	}
	return false
}

// isMemberName reports whether a name is spelled as APIs spell theirs: in letters and
// underscores, from a small letter on. Other names are a client's own, and are text.
func (v *Vocabulary) isMemberName(name []byte) bool {
	if _, known := v.lookup(name); known {
		return true
	}
	for i, c := range name {
		if (c < 'a' || c > 'z') && c != '_' && c != '$' && (i == 0 || c < 'A' || c > 'Z') {
			return false
		}
	}
	return true
}

// isLabel reports whether s is spelled as types, ids and signatures are.
func isLabel(s string) bool { return consistsOf(s, "_-.:/+=|") }

// consistsOf reports whether s has only ASCII letters, digits and this punctuation.
func consistsOf(s, punctuation string) bool {
	for i := range len(s) {
		if c := s[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && strings.IndexByte(punctuation, c) < 0 {
			return false
		}
	}
	return true
}
