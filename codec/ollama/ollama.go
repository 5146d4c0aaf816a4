// Package ollama is the codec for requests to Ollama's own /api/chat.
package ollama

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

// Parse scans a request body.
func Parse(body []byte) (codec.Request, error) { return format.Parse(body) }

var (
	thinking = wire.Bare(chain.Thinking)
	image    = wire.Bare(chain.Image)
	call     = wire.NewShape(chain.Call, `{}`, wire.Paths{
		ID: "id", Name: "function.name", Arguments: "function.arguments",
	})
	result = wire.NewShape(0, `{"role":"tool"}`, wire.Paths{ID: "tool_call_id", Name: "tool_name", Output: "content"})
	// chatResult names its tool as Chat Completions does. Ollama ignores that, but it tells which call is answered.
	chatResult = wire.NewShape(0, "", wire.Paths{ID: "tool_call_id", Name: "name"})
	// namelessResult is a result without "tool_name". The name is optional, so the shape has no
	// Name and rules do not add one.
	namelessResult = wire.NewShape(0, "", wire.Paths{ID: "tool_call_id"})

	// The server does not accept a list of parts, but clients that mistake the API for Chat
	// Completions send one.
	textPart  = wire.NewShape(chain.Text, `{"type":"text","text":""}`, wire.Paths{Text: "text"})
	imagePart = wire.NewShape(chain.Image, "", wire.Paths{Text: "image_url.url"}).With(driver.DataURL)
)

var format = wire.Format{
	History: "messages", OptionalHistory: true, // a request without messages only loads the model
	OptionalIDs: true,
	Members:     []string{"role", "content", "thinking", "images", "tool_calls"},
	Vocabulary:  vocabulary,
	Decode:      decode,
	Encode:      encode,
	Message:     wire.RoleMessage,
	Text:        textPart, Result: result,
}

func decode(r *wire.Request, message driver.Node) {
	shape, role := wire.Plain, r.Role(message)
	if string(r.Word(message, "role")) == "tool" {
		shape, role = result, chain.Result
		switch {
		case !r.Member(message, "tool_name").Empty():
		case !r.Member(message, "name").Empty():
			shape = chatResult
		default:
			shape = namelessResult
		}
	}
	t := r.Turn(shape, message, chain.Facts{Role: role})
	if role == chain.OtherRole && !r.Roleless(message) {
		return
	}
	if n := r.Get(message, "thinking"); !r.Value(n).Empty() {
		r.Block(t, thinking, n)
	}
	r.Output(t, r.Get(message, "content"), partShape)
	for n := range r.Items(r.Get(message, "images")) {
		r.Block(t, image, n)
	}
	for n := range r.Items(r.Get(message, "tool_calls")) {
		r.Block(t, call, n)
	}
}

func partShape(r *wire.Request, n driver.Node) *wire.Shape {
	switch string(r.Word(n, "type")) {
	case "text":
		return textPart
	case "image_url":
		return imagePart
	}
	return wire.Other
}
