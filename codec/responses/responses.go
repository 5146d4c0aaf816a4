// Package responses is the codec for requests to the OpenAI Responses API.
package responses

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
	inputText  = wire.NewShape(chain.Text, `{"type":"input_text","text":""}`, wire.Paths{Text: "text"})
	outputText = wire.NewShape(chain.Text, `{"type":"output_text","text":"","annotations":[]}`, wire.Paths{
		Text: "text",
	})
	image = wire.NewShape(chain.Image, `{"type":"input_image","detail":"auto"}`, wire.Paths{
		Text: "image_url",
	}).With(driver.DataURL)
	fullImage  = image.With(driver.Unscaled)
	screenshot = wire.Bare(chain.Image).With(driver.DataURL)
	file       = wire.File("file_data|file_url", "")
	audio      = wire.File("input_audio.data", "input_audio.format").Under("audio/").With(driver.Recording)
	reasoning  = wire.NewShape(chain.Thinking, "", wire.Paths{Signature: "encrypted_content"})

	functionPaths = wire.Paths{ID: "call_id", Name: "name", Arguments: "arguments"}
	functionCall  = wire.NewShape(chain.Call, `{"type":"function_call"}`, functionPaths).With(driver.Quoted)
	customCall    = wire.NewShape(chain.Call, "", wire.Paths{ID: "call_id", Name: "name", Prose: "input"})
	builtinCall   = wire.NewShape(chain.Call, "", wire.Paths{ID: "call_id"}) // to a shell, a computer and so on

	asyncFunctionCall = functionCall.With(driver.Async)
	asyncCustomCall   = customCall.With(driver.Async)
	asyncBuiltinCall  = builtinCall.With(driver.Async)

	compaction = wire.NewShape(chain.Compaction, "", wire.Paths{})
	otherItem  = wire.NewShape(chain.OtherKind, "", wire.Paths{Nested: "content"})
	shellChunk = wire.NewShape(chain.OtherKind, "", wire.Paths{Prose: "stdout stderr"})

	outputPaths    = wire.Paths{ID: "call_id", Output: "output"}
	functionOutput = wire.NewShape(0, `{"type":"function_call_output"}`, outputPaths)
	customOutput   = wire.NewShape(0, `{"type":"custom_tool_call_output"}`, outputPaths)
	patchOutput    = wire.NewShape(0, `{"type":"apply_patch_call_output","status":"failed"}`, outputPaths)
	shellOutput    = wire.NewShape(0, `{"type":"shell_call_output"}`, outputPaths)
	searchOutput   = wire.NewShape(0, `{"type":"tool_search_output","execution":"client","tools":[]}`, outputPaths)
	namedOutput    = wire.NewShape(0, "", wire.Paths{Name: "name"})
	outputByID     = wire.NewShape(0, "", wire.Paths{ID: "id"})
)

var format = wire.Format{
	History: "input", OptionalHistory: true, ItemReplies: true,
	Members:    []string{"role", "content", "type", "id", "status"},
	MayAnswer:  mayAnswer,
	Prompt:     wire.Prompt{Path: "instructions", InHistory: true},
	Vocabulary: vocabulary,
	Unlink:     unlink,
	Stateful:   wire.AnySet("previous_response_id", "conversation"),
	Nested:     shapeOf,
	Decode:     decode,
	Encode:     encode,
	Message:    wire.RoleMessage,
	Text:       inputText, ReplyText: outputText, Result: functionOutput, ResultFor: resultFor,
}

func decode(r *wire.Request, item driver.Node) {
	switch kind := r.Word(item, "type"); string(kind) {
	case "message", "":
		decodeMessage(r, item)
	case "item_reference":
		r.Block(r.Reply(item), otherItem, item)
		noteReference(r)
	case "function_call":
		decodeCall(r, item, functionCall, asyncFunctionCall)
	case "custom_tool_call":
		decodeCall(r, item, customCall, asyncCustomCall)
	case "local_shell_call", "shell_call", "apply_patch_call", "computer_call":
		decodeCall(r, item, builtinCall, asyncBuiltinCall)
	case "tool_search_call", "tool_search_output":
		decodeSearch(r, item, string(kind) == "tool_search_call")
	case "compaction":
		r.Block(r.Reply(item), compaction, item)
	case "reasoning":
		r.Block(r.Reply(item), reasoning, item)
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "apply_patch_call_output":
		r.Output(result(r, item), r.Get(item, "output"), shapeOf)
	case "shell_call_output":
		chunk := func(*wire.Request, driver.Node) *wire.Shape { return shellChunk }
		r.Content(result(r, item), r.Get(item, "output"), chunk)
	case "computer_call_output":
		if t, url := result(r, item), r.Find(item, "output.image_url"); url != 0 {
			r.Block(t, screenshot, url)
		}
	default:
		if r.Get(item, "role") != 0 || isFromClient(kind) {
			r.Turn(wire.Plain, item, chain.Facts{Role: chain.OtherRole})
		} else {
			r.Block(r.Reply(item), otherItem, item)
		}
	}
}

// noteReference says that the latest item refers to one that the server has stored, unless it stores nothing.
func noteReference(r *wire.Request) {
	if !r.Member(r.Body, "store").Is("false") {
		wire.Driver.MarkReferring(r.Latest().Transcript())
	}
}

// isFromClient reports whether an item of this type is written by the client, and so ends the
// assistant's turn. Other items, such as calls to hosted tools, are part of that turn.
func isFromClient(kind []byte) bool {
	switch string(kind) {
	case "program_output", "multi_agent_call_output":
		return false
	}
	return bytes.HasSuffix(kind, []byte("_output")) || bytes.HasSuffix(kind, []byte("_response")) ||
		bytes.HasSuffix(kind, []byte("_trigger"))
}

func decodeMessage(r *wire.Request, item driver.Node) {
	role, content := r.Role(item), r.Get(item, "content")
	switch {
	case role == chain.OtherRole && r.Get(item, "id") != 0 && r.Get(item, "role") == 0: // refers to a stored item
		r.Block(r.Reply(item), wire.Other, item)
		if r.Member(item, "type").Empty() {
			noteReference(r)
		}
	case role == chain.OtherRole && !r.Roleless(item):
		r.Turn(wire.Plain, item, chain.Facts{Role: role})
	case role != chain.Assistant:
		r.Content(r.Turn(wire.Plain, item, chain.Facts{Role: role}), content, shapeOf)
	case r.Kind(content) == '"':
		r.Block(r.Reply(item), wire.BareText, content)
	case r.Value(content).Empty():
		r.Block(r.Reply(item), wire.Other, item)
	default:
		r.Content(r.Reply(item), content, shapeOf)
	}
}

func decodeCall(r *wire.Request, item driver.Node, shape, async *wire.Shape) {
	if r.Kind(r.Get(item, "async")) == 't' || string(r.Word(r.Get(item, "caller"), "type")) == "program" {
		shape = async
	}
	r.Block(r.Reply(item), shape, item)
}

// decodeSearch decodes a tool search or its output. With a "call_id" they are a call and a result,
// though only a search that the client executes needs a result. The provider's own searches have no
// "call_id", and become blocks of [chain.OtherKind].
func decodeSearch(r *wire.Request, item driver.Node, isCall bool) {
	switch {
	case r.Kind(r.Get(item, "call_id")) != '"':
		r.Block(r.Reply(item), wire.Other, item)
	case isCall && string(r.Word(item, "execution")) == "client":
		r.Block(r.Reply(item), builtinCall, item)
	case isCall:
		r.Block(r.Reply(item), asyncBuiltinCall, item)
	default:
		tool := func(*wire.Request, driver.Node) *wire.Shape { return wire.Other }
		r.Content(result(r, item), r.Get(item, "tools"), tool)
	}
}

// result starts the turn for an output item.
func result(r *wire.Request, item driver.Node) *chain.Turn {
	shape := functionOutput
	facts := chain.Facts{Role: chain.Result, Running: string(r.Word(item, "status")) == "in_progress"}
	switch {
	case r.Value(r.Get(item, "call_id")).Exists():
	case string(r.Word(item, "type")) == "local_shell_call_output":
		shape = outputByID
	case !r.Value(r.Get(item, "name")).Empty():
		shape, facts.Standalone = namedOutput, true
	}
	return r.Turn(shape, item, facts)
}

func shapeOf(r *wire.Request, n driver.Node) *wire.Shape {
	switch string(r.Word(n, "type")) {
	case "input_text":
		return inputText
	case "output_text":
		return outputText
	case "input_image":
		if wire.AsksForDetail(r.Member(n, "detail")) {
			return fullImage
		}
		return image
	case "input_audio":
		return audio
	case "input_file":
		return file
	}
	return wire.Other
}

func resultFor(call *chain.Block) *wire.Shape {
	switch string(call.Member("type").Bytes()) {
	case "custom_tool_call":
		return customOutput
	case "shell_call":
		return shellOutput
	case "apply_patch_call":
		return patchOutput
	case "tool_search_call":
		return searchOutput
	case "computer_call":
		return nil
	}
	return functionOutput
}

// mayAnswer reports whether the types match, as "shell_call_output" matches "shell_call".
func mayAnswer(result *chain.Turn, call *chain.Block) bool {
	stem := bytes.TrimSuffix(call.Member("type").Bytes(), []byte("_call"))
	return bytes.HasPrefix(result.Member("type").Bytes(), stem)
}
