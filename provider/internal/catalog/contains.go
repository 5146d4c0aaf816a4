package catalog

import (
	"bytes"
	"encoding/json"
)

// A container is an array or object that is being read.
type container struct {
	holder              string // the name of the member that it is, or is inside
	isObject, atName    bool
	name                string // of the member being read
	role, kind, content bool   // whether it has such members
}

// ContainsHistory reports whether a message of any format stands anywhere in body, as it does in
// a batch. The body may be cut off, or be several JSON values.
func ContainsHistory(body []byte) bool {
	const maxDepth = 64 // far deeper than any API wraps a message
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.UseNumber()
	open := []container{{}}
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		c := &open[len(open)-1]
		switch name, _ := token.(string); {
		case token == json.Delim('}'), token == json.Delim(']'):
			open = open[:len(open)-1]
		case c.atName:
			if c.name, c.atName = name, false; c.isMessage() {
				return true
			}
		case token == json.Delim('{'), token == json.Delim('['):
			if len(open) > maxDepth {
				return true // what cannot be looked into may hold one
			}
			c.atName = c.isObject
			isObject := token == json.Delim('{')
			open = append(open, container{holder: c.name, name: c.name, isObject: isObject, atName: isObject})
		default:
			c.atName = c.isObject
		}
	}
	return false
}

// isMessage takes note of the member being read, and reports whether that makes c a message.
func (c *container) isMessage() bool {
	switch c.name {
	case "role":
		c.role = true
	case "type":
		c.kind = true
	case "content", "tool_calls":
		c.content = true
	case "parts": // what is to be embedded has parts too, in a member "content"
		return c.holder == "contents" || c.holder == "systemInstruction" || c.holder == "system_instruction"
	case "call_id":
		return c.holder == "input" || c.holder == "items"
	}
	return c.content && (c.role || c.holder == "messages" || c.kind && c.holder == "input")
}
