package providertest

import (
	"cmp"
	"strings"
)

const bytesPerToken, tokensPerImage = 4, 1000

// A size is how much of a request the model reads.
type size struct{ textBytes, images int }

func (s size) tokens() int {
	return (s.textBytes+bytesPerToken-1)/bytesPerToken + s.images*tokensPerImage
}

// measure returns the size of a request in any format. One function can serve them all, because no
// member name has different meanings in two formats.
func (r *review) measure() size {
	var s size
	for key, value := range r.prompt() {
		switch key {
		case "messages", "input", "contents", "system", "instructions", "systemInstruction", "system_instruction":
			s.add(value)
		case "tools", "toolConfig", "tool_config":
			s.addVerbatim(value)
		}
	}
	return s
}

func (s *size) add(value any) {
	switch value := value.(type) {
	case string:
		s.textBytes += len(value)
	case []any:
		for _, element := range value {
			s.add(element)
		}
	case map[string]any:
		s.addObject(value)
	}
}

// addVerbatim counts a value as text without looking at the names of its members. It is for JSON that
// the caller defines, such as arguments and tool schemas.
func (s *size) addVerbatim(value any) {
	switch value := value.(type) {
	case nil:
	case string:
		s.textBytes += len(value)
	default:
		s.textBytes += len(encode(value))
	}
}

func (s *size) addObject(o object) {
	if isImage(o) {
		s.images++
		return
	}
	for key, value := range o {
		switch key {
		case "role", "type":
		case "signature", "thoughtSignature", "thought_signature", "encrypted_content", "redactedContent":
		case "bytes", "document_url":
		case "file_data": // base64 for OpenAI, a link for Gemini
			s.addObject(o.child(key))
		case "data":
			if o.kind() == "text" { // Anthropic's plain document
				s.add(value)
			}
		case "images":
			s.images += len(o.list(key))
		case "input", "arguments", "args", "response", "json":
			s.addVerbatim(value)
		default:
			s.add(value)
		}
	}
}

func isImage(o object) bool {
	switch o.kind() {
	case "image", "image_url", "input_image", "computer_screenshot":
		return true
	case "image_generation_call":
		return !o.empty("result")
	}
	return o.child("image") != nil || strings.HasPrefix(cmp.Or(o.text("mimeType"), o.text("mime_type")), "image/")
}
