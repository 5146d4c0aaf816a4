package catalog

import (
	"bytes"
	"encoding/json"
)

// A container is an array or object that is being read.
type container struct {
	holder              string // the member whose value it is, or whose array it is in
	isObject, atName    bool
	name                string // the name of the member being read
	role, kind, content bool   // it has a member "role", "type", or "content" or "tool_calls"
}

// ContainsHistory reports whether a message of any format occurs anywhere in body, however deeply wrapped.
// The body may be cut off, or hold several JSON values.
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
				return true // too deep to inspect, so assume the worst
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

// isMessage records the name of the member being read, and reports whether c now looks like a message.
func (c *container) isMessage() bool {
	switch c.name {
	case "role":
		c.role = true
	case "type":
		c.kind = true
	case "content", "tool_calls":
		c.content = true
	// An embeddings request has parts too, but under "content".
	case "parts":
		return c.holder == "contents" || c.holder == "systemInstruction" || c.holder == "system_instruction"
	case "call_id":
		return c.holder == "input" || c.holder == "items"
	}
	return c.content && (c.role || c.holder == "messages" || c.kind && c.holder == "input")
}
