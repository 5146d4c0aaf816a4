// Package gemini is the codec for Gemini generateContent requests, in both ProtoJSON
// spellings and inside the Cloud Code envelope.
package gemini

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// Parse scans a request body.
func Parse(body []byte) (codec.Request, error) { return format.Parse(body) }

const (
	signature    = "thoughtSignature|thought_signature"
	callPart     = "functionCall|function_call"
	responsePart = "functionResponse|function_response"
	inlinePart   = "inlineData|inline_data"
	mediaPart    = inlinePart + "|fileData|file_data"
)

var (
	text    = wire.NewShape(chain.Text, `{}`, wire.Paths{Text: "text", Signature: signature})
	thought = wire.NewShape(chain.Thinking, `{"thought":true}`, wire.Paths{Text: "text", Signature: signature})
	image   = wire.NewShape(chain.Image, `{}`, wire.Paths{
		Text: inlinePart + ".data", Name: inlinePart + ".mimeType|mime_type", Signature: signature,
	})
	fullImage = image.With(driver.Unscaled)
	filePaths = wire.Paths{
		Source: mediaPart + ".data|fileUri|file_uri", MediaType: mediaPart + ".mimeType|mime_type", Signature: signature,
	}
	file      = wire.NewShape(chain.File, "", filePaths)
	recording = wire.NewShape(chain.File, "", filePaths).With(driver.Recording)
	other     = wire.NewShape(chain.OtherKind, "", wire.Paths{Signature: signature})
	call      = wire.NewShape(chain.Call, `{}`, wire.Paths{
		ID: callPart + ".id", Name: callPart + ".name", Arguments: callPart + ".args", Signature: signature,
	})
	result = wire.NewShape(0, `{"functionResponse":{}}`, wire.Paths{
		ID: responsePart + ".id", Name: responsePart + ".name", Output: responsePart + ".response.output",
	})
)

var grouped = wire.Grouped{
	Content: "parts",
	Role:    roleOf, ShapeOf: shapeOf, DecodeResult: decodeResult,
	NewShape: newShape, EncodeResult: encodeResult,
}

var format = wire.Format{
	History: "contents", Envelope: "request", OptionalIDs: true, Grouped: true, NoSystemRole: true,
	CountTokens: "generateContentRequest|generate_content_request", Members: []string{"role", "parts"},
	Prompt:     wire.Prompt{Path: "systemInstruction|system_instruction.parts", ShapeOf: promptShape},
	Vocabulary: vocabulary,
	Stateful:   wire.AnySet("cachedContent|cached_content"),
	Decode:     grouped.Decode,
	Encode:     grouped.Encode,
	Message:    wire.MessageShapes(`{"role":"user"}`, `{"role":"user"}`, `{"role":"model"}`),
	Text:       text, Result: result,
}

func roleOf(r *wire.Request, message driver.Node) chain.Role {
	switch role := r.Word(message, "role"); {
	case r.Kind(message) != '{':
		return chain.OtherRole
	case bytes.EqualFold(role, []byte("model")), string(role) == "assistant":
		return chain.Assistant
	}
	return chain.User
}

// shapeOf picks the shape by the members that the part has, since a part has no "type".
func shapeOf(r *wire.Request, part driver.Node, _ chain.Role) *wire.Shape {
	if r.Kind(part) != '{' {
		return wire.Other
	}
	shape, hasText, unknown := text, false, false
	for name, n := range r.Members(part) {
		if r.Kind(n) == 'n' {
			continue
		}
		switch string(name) {
		case "functionCall", "function_call":
			return call
		case "functionResponse", "function_response":
			return result
		case "inlineData", "inline_data":
			return inlineShape(r, part, n)
		case "fileData", "file_data":
			return fileShape(r, n)
		case "thought":
			if r.Kind(n) == 't' {
				shape = thought
			}
		case "text":
			hasText = !r.Value(n).Empty()
		case "thoughtSignature", "thought_signature":
		default:
			unknown = true
		}
	}
	if unknown && !hasText {
		return other
	}
	return shape
}

func promptShape(r *wire.Request, part driver.Node) *wire.Shape {
	return wire.OnlyKinds(shapeOf(r, part, chain.System), chain.Text)
}

func fileShape(r *wire.Request, data driver.Node) *wire.Shape {
	mediaType := r.Member(data, "mimeType|mime_type").Bytes()
	if bytes.HasPrefix(mediaType, []byte("audio/")) || bytes.HasPrefix(mediaType, []byte("video/")) {
		return recording
	}
	return file
}

// inlineShape returns the shape of a part with inline data. An image is unscaled if the part, or
// else the request, asks for more than medium resolution.
func inlineShape(r *wire.Request, part, inline driver.Node) *wire.Shape {
	mediaType := r.Value(r.Either(inline, "mimeType", "mime_type")).Bytes()
	switch kind, _, _ := bytes.Cut(mediaType, []byte("/")); string(kind) {
	case "image", "png", "jpeg", "jpg", "webp", "gif":
	default:
		return fileShape(r, inline)
	}
	const resolution = "mediaResolution|media_resolution"
	asked := r.Member(part, resolution)
	if asked.Empty() {
		asked = r.Member(r.Body, "generationConfig|generation_config."+resolution)
	}
	if asked.Empty() || reducedResolution.Match(asked[:min(len(asked), 256)]) {
		return image
	}
	return fullImage
}

const reducedResolution lazyregexp.Regexp = `(?i)low|medium|unspecified`

func decodeResult(r *wire.Request, part driver.Node, facts chain.Facts) {
	response := r.Either(part, "functionResponse", "function_response")
	facts.Running = r.Kind(r.Either(response, "willContinue", "will_continue")) == 't'
	t := r.Turn(result, part, facts)
	if value := r.Get(response, "response"); r.Value(value).Exists() {
		r.Block(t, wire.BareData, value)
	}
	for n := range r.Items(r.Get(response, "parts")) {
		r.Block(t, wire.OnlyKinds(shapeOf(r, n, chain.Result), chain.Image|chain.File), n)
	}
}

// encodeResult writes the text of a result into its "response" object, and its media into "parts",
// which cannot hold text.
func encodeResult(r *wire.Request, t *chain.Turn) {
	response := r.Find(t.Origin.Node, responsePart)
	before := displayNames(r, response)
	r.List().AddBlocks(t, ^(chain.Text|chain.Data), newShape).StoreOrDelete(response, "parts")
	unlinkMedia(r, response, before)
	member := "response.output"
	if t.Facts().Failed {
		member = "response.error"
	}
	if text := wire.JoinTexts(t, chain.Text, "\n"); !t.Has(chain.Data) {
		r.Set(response, "response", nil)
		r.Set(response, member, text)
	} else if t.Has(chain.Text) {
		r.Set(response, "response.note", text)
	}
}
