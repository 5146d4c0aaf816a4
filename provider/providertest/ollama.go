package providertest

import (
	"encoding/json"
	"errors"
	"strings"
)

// checkOllama decodes a request as Ollama does, into types of the same names, which its errors show. So it
// checks only the types of members, and stops at the first fault. Ollama accepts calls without results.
func checkOllama(r *review) {
	type (
		ImageData                 []byte
		ToolCallFunctionArguments map[string]any
		ToolCallFunction          struct {
			Name      string
			Arguments ToolCallFunctionArguments
		}
		ToolCall struct {
			ID       string
			Function ToolCallFunction
		}
		Message struct {
			Role, Content, Thinking string
			Images                  []ImageData
			ToolCalls               []ToolCall `json:"tool_calls"`
			ToolName                string     `json:"tool_name"`
			ToolCallID              string     `json:"tool_call_id"`
		}
	)
	if r.model == "" {
		r.refuse("ollama/no-model", "model is required")
	}
	err := json.Unmarshal(encode(r.body), new(struct{ Messages []Message }))
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field, constraint := strings.ToLower(wrong.Field), "ollama/field-type"
		if name := field[strings.LastIndex(field, ".")+1:]; name == "content" || name == "arguments" {
			constraint = "ollama/" + name + "-type"
		}
		r.refuse(constraint, "json: cannot unmarshal %s into Go struct field ChatRequest.%s of type %s",
			wrong.Value, field, strings.Replace(wrong.Type.String(), "providertest.", "api.", 1))
	} else if err != nil {
		r.refuse("ollama/image-encoding", "%v", err)
	}
	r.checkNames(ollamaNames, true)
}
