// Package interactions is the codec for requests to Gemini's Interactions API.
//
// A run of the model's steps is one assistant turn. The API keeps signatures in thought steps, so a
// signature that a rule sets on a call is written as a thought step.
package interactions

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

// Parse scans a request body.
func Parse(body []byte) (codec.Request, error) { return format.Parse(body) }

var (
	inline    = wire.Paths{Text: "data", Name: "mime_type", Source: "data|uri", MediaType: "mime_type"}
	text      = wire.NewShape(chain.Text, `{"type":"text","text":""}`, wire.Paths{Text: "text"})
	image     = wire.NewShape(chain.Image, `{"type":"image"}`, inline)
	fullImage = image.With(driver.Unscaled)
	file      = wire.File(inline.Source, inline.MediaType)
	recording = wire.File(inline.Source, inline.MediaType).With(driver.Recording)

	thought = wire.NewShape(chain.Thinking, `{"type":"thought"}`, wire.Paths{Signature: "signature"})
	call    = wire.NewShape(chain.Call, "", wire.Paths{
		ID: "id", Name: "name", Arguments: "arguments", Signature: "signature",
	})
	serverCall   = wire.NewShape(chain.ServerCall, "", wire.Paths{ID: "id", Signature: "signature", Prose: "arguments"})
	serverResult = wire.NewShape(chain.ServerResult, "", wire.Paths{
		ID: "call_id", Signature: "signature", Prose: "result",
	})
	otherStep = wire.NewShape(chain.OtherKind, "", wire.Paths{})

	resultPaths  = wire.Paths{ID: "call_id", Name: "name", Output: "result"}
	result       = wire.NewShape(0, `{"type":"function_result"}`, resultPaths)
	failedResult = wire.NewShape(0, `{"type":"function_result","is_error":true}`, resultPaths)
	// namelessResult is a result without a name, in a request whose earlier history is on the
	// server. The shape has no Name, so that no rule invents a name for a call that it cannot see.
	namelessResult = wire.NewShape(0, "", wire.Paths{ID: "call_id"})

	// looseContent is the user turn of an input that is a list of content instead of a list of
	// steps.
	looseContent = wire.NewShape(0, "", wire.Paths{})
)

const userInput, modelOutput = `{"type":"user_input"}`, `{"type":"model_output"}`

var format = wire.Format{
	History: "input", OptionalHistory: true, OptionalIDs: true, ItemReplies: true,
	Members:    []string{"type", "content"},
	Prompt:     wire.Prompt{Path: "system_instruction"},
	Vocabulary: vocabulary,
	Stateful:   wire.AnySet("previous_interaction_id", "cached_content"),
	Resumed:    wire.AnySet("continuation_token"),
	Decode:     decode,
	Encode:     encode,
	Message:    wire.MessageShapes(`{"type":"system_input"}`, userInput, modelOutput),
	Text:       text, Result: result, FailedResult: failedResult,
}

func decode(r *wire.Request, step driver.Node) {
	switch kind := r.Word(step, "type"); string(kind) {
	case "function_call":
		r.Block(r.Reply(step), call, step)
	case "function_result":
		decodeResult(r, step)
	case "thought":
		r.Block(r.Reply(step), thought, step)
	case "model_output":
		if content := r.Get(step, "content"); r.Value(content).Empty() {
			r.Block(r.Reply(step), otherStep, step)
		} else {
			r.Content(r.Reply(step), content, shapeOf)
		}
	case "user_input":
		decodeMessage(r, step, chain.User)
	case "system_input":
		decodeMessage(r, step, chain.System)
	case "text", "image", "audio", "video", "document":
		t := r.Latest()
		if t == nil || !isLoose(t) {
			t = r.Turn(looseContent, step, chain.Facts{Role: chain.User})
		}
		r.Block(t, shapeOf(r, step), step)
	default:
		decodeOther(r, step, kind)
	}
}

func decodeMessage(r *wire.Request, step driver.Node, role chain.Role) {
	r.Content(r.Turn(wire.Plain, step, chain.Facts{Role: role}), r.Get(step, "content"), shapeOf)
}

// decodeOther decodes the steps of Google's own tools, and steps of unknown types. An unknown step
// joins the assistant turn before it if there is one, and otherwise becomes a turn with
// [chain.OtherRole].
func decodeOther(r *wire.Request, step driver.Node, kind []byte) {
	switch latest := r.Latest(); {
	case bytes.HasSuffix(kind, []byte("_call")):
		r.Block(r.Reply(step), serverCall, step)
	case bytes.HasSuffix(kind, []byte("_result")):
		r.Block(r.Reply(step), serverResult, step)
	case len(kind) > 0 && latest != nil && latest.Role() == chain.Assistant:
		r.Block(latest, otherStep, step)
	default:
		decodeMessage(r, step, chain.OtherRole)
	}
}

func decodeResult(r *wire.Request, step driver.Node) {
	shape := result
	if r.Stateful() && r.Member(step, "name").Empty() {
		shape = namelessResult
	}
	t := r.Turn(shape, step, chain.Facts{Role: chain.Result, Failed: r.Kind(r.Get(step, "is_error")) == 't'})
	r.Output(t, r.Get(step, "result"), shapeOf)
}

func isLoose(t *chain.Turn) bool { return t.Origin.Layout == &looseContent.Layout }

func shapeOf(r *wire.Request, content driver.Node) *wire.Shape {
	switch string(r.Word(content, "type")) {
	case "text":
		return text
	case "image":
		if asked := r.Member(content, "resolution"); wire.AsksForDetail(asked) && !asked.Is("medium") {
			return fullImage
		}
		return image
	case "audio", "video":
		return recording
	case "document":
		return file
	}
	return wire.Other
}
