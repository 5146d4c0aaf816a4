package catalog

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// ContainsHistory reports whether a message of any format occurs anywhere in body, however deeply wrapped.
// The body may be cut off, malformed or several JSON values. In a multipart body, the parts that are JSON count.
func ContainsHistory(contentType string, body []byte) bool {
	_, parameters, _ := mime.ParseMediaType(contentType)
	if parameters["boundary"] == "" {
		return containsMessage(body)
	}
	for parts := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if err != nil {
			return false
		}
		file, _ := io.ReadAll(part) // of a part that is cut off, the start counts
		if start := chain.Value(bytes.TrimSpace(jsonstring.TrimBOM(file))); start.IsObject() || start.IsArray() {
			if containsMessage(file) {
				return true
			}
		}
	}
}

// A container is an array or object that is being read.
type container struct {
	holder              string // the member whose value it is, or whose array it is in
	name                string // the name of the member being read
	role, kind, content bool   // it has a member "role", "type", or "content" or "tool_calls"
}

// containsMessage looks only at strings, colons and brackets, so that no other flaw in the JSON hides a message.
func containsMessage(body []byte) bool {
	const maxDepth = 64 // far deeper than any API wraps a message
	open := []container{{}}
	var text chain.Value // the latest string
	for i := 0; i < len(body); i++ {
		switch c := &open[len(open)-1]; body[i] {
		case '"':
			end := min(jsonstring.ClosingQuote(body, i+1), len(body)-1)
			if text, i = body[i:end+1], end; c.name == BatchURL && len(open) == 2 {
				if format, _ := formatAt(text.String()); format != nil { // an entry of a batch
					return true
				}
			}
		case ':':
			if c.name = strings.ToLower(string(text[:min(len(text), 256)].Bytes())); c.isMessage() {
				return true
			}
		case '{', '[':
			if len(open) > maxDepth {
				return chain.Value(bytes.TrimSpace(body)).IsObject() // too deep to inspect, so assume the worst of JSON
			}
			open = append(open, container{holder: c.name, name: c.name})
		case '}', ']':
			open = open[:max(len(open)-1, 1)]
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
		return c.holder == "contents" || c.holder == "systeminstruction" || c.holder == "system_instruction"
	case "call_id":
		return slices.Contains(itemLists, c.holder)
	case "tool_call_id", "tool_use_id", "custom_tool_use_id", "tooluseid", "functionresponse", "function_response":
		return true
	}
	return c.content && (c.role || c.holder == "messages" || c.kind && slices.Contains(itemLists, c.holder))
}

// itemLists are the members that hold the items of a stored conversation, or of a request to continue one.
var itemLists = []string{"input", "inputs", "items", "item", "events"}
