// Package prose finds and edits the text in a request, for [chain.EachText]. Every string is text
// unless a [Vocabulary] says otherwise, so members that no codec knows are edited too.
package prose

import "strings"

// A Class says what a member holds. The elements of a list have the list's class.
type Class uint8

// The classes. A string that does not have the form that its class expects is edited as text.
const (
	// Plain is text, or an object whose members have their own classes.
	Plain Class = iota
	// Label is a type, an id or encrypted state. It may contain only ASCII letters, digits and a
	// little punctuation; see isLabel.
	Label
	// CallID is the id that pairs a call with its result. It is never edited, whatever it contains.
	CallID
	// Signature is a Label that becomes invalid when the object around it is edited.
	Signature
	// Tool is the name of a tool. It is left alone if the request declares that tool.
	Tool
	// Payload is base64 or a data URL.
	Payload
	// Link is a URL, which is text unless it is a data URL.
	Link
	// Data is free-form JSON, in which all strings and member names are text.
	Data
	// Arguments is Data, or a string that contains Data.
	Arguments
	// Output is a Record if it is an object with a "type", and otherwise Data.
	Output
	// Record is an object that may be either a block or a tool's own JSON. It is treated as Plain,
	// except that members named "id" are text at any depth.
	Record
	// Variables is an object whose members are all Plain, whatever they are called.
	Variables
)

// A Vocabulary says which strings of a format are not text.
type Vocabulary struct {
	// Classes gives the class of a member. A key is either the member's name, or "owner.name",
	// which takes precedence. The owner is the "type" of the member's object, as in "tool_use.id",
	// or the name of the member that holds the object, as in "inlineData.data".
	Classes map[string]Class
	// Choices lists the constants that a member of this name can hold, separated by spaces. Any
	// other value is text.
	Choices map[string]string
}

// common is the vocabulary that applies to every format, unless the format's own has the same key.
// It mixes the names of several formats, as gateways and clients do.
var common = Vocabulary{
	Classes: map[string]Class{
		"type": Label, "id": Label, "file_id": Label, "encrypted_content": Label, "redacted_thinking.data": Label,
		"media_type": Label, "mediaType": Label, "mime_type": Label, "mimeType": Label,
		"call_id": CallID, "tool_call_id": CallID, "tool_use_id": CallID,
		"tool_use.id": CallID, "tool_calls.id": CallID,
		"signature": Signature, "thought_signature": Signature, "thoughtSignature": Signature,
		"name": Tool, "tool_name": Tool,
		"base64.data": Payload, "input_audio.data": Payload, "input_audio": Link, "file_data": Link,
		"url": Link, "image_url": Link, "video_url": Link, "audio_url": Link, "document_url": Link,
		"arguments": Arguments, "args": Arguments, "tool_use.input": Arguments,
		"input": Data, "json": Data, "response": Data, "metadata": Data,
		"structuredContent": Data, "structured_content": Data,
		"data": Output, "output": Output, "result": Output,
	},
	Choices: map[string]string{
		"role": "system developer user assistant model tool function USER MODEL",
		"status": "in_progress completed incomplete failed running searching interpreting generating calling " +
			"success error",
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

// classOf returns the class of the member with this name. The other arguments are the "type" of the
// member's object, and the name of the member that holds that object.
func (v *Vocabulary) classOf(kind, holder, name []byte) Class {
	const longest = 64 // a longer owner matches no key, and would be slow to copy for each member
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

// isMemberName reports whether a name looks like part of an API: it is in the vocabulary, or it
// consists of letters, '_' and '$' and does not start with a capital. Any other name was probably
// chosen by the client, and is edited as text.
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

// isLabel reports whether s has only the characters that occur in types, ids and signatures.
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
