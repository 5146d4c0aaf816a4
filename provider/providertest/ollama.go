package providertest

import "encoding/base64"

// checkOllama checks only the JSON types of members, as Ollama's decoder does. Ollama accepts calls
// without results.
func checkOllama(r *review) {
	if r.model == "" {
		r.refuse("ollama/no-model", "model is required")
	}
	for _, m := range r.ollamaObjects(r.body, "messages", "messages", "api.Message") {
		r.ollamaType("ollama/content-type", m["content"], "string", "messages.content", "string")
		for _, key := range []string{"role", "thinking", "tool_name", "tool_call_id"} {
			r.ollamaType(ollamaFieldType, m[key], "string", "messages."+key, "string")
		}
		for _, call := range r.ollamaObjects(m, "tool_calls", "messages.tool_calls", "api.ToolCall") {
			r.ollamaCall(call)
		}
		r.ollamaImages(m)
	}
}

const ollamaFieldType = "ollama/field-type"

func (r *review) ollamaCall(call object) {
	const field = "messages.tool_calls."
	function := call.child("function")
	r.ollamaType(ollamaFieldType, call["id"], "string", field+"id", "string")
	r.ollamaType(ollamaFieldType, call["function"], "object", field+"function", "api.ToolCallFunction")
	r.ollamaType(ollamaFieldType, function["name"], "string", field+"function.name", "string")
	r.ollamaType("ollama/arguments-type", function["arguments"], "object",
		field+"function.arguments", "api.ToolCallFunctionArguments")
}

func (r *review) ollamaImages(m object) {
	r.ollamaType(ollamaFieldType, m["images"], "array", "messages.images", "[]api.ImageData")
	images, _ := m["images"].([]any)
	for _, image := range images {
		r.ollamaType(ollamaFieldType, image, "string", "messages.images", "api.ImageData")
		data, _ := image.(string)
		if _, err := base64.StdEncoding.DecodeString(data); err != nil {
			r.refuse("ollama/image-encoding", "%v", err)
		}
	}
}

// ollamaObjects returns the member key of o, and refuses the request unless it is a list of objects.
func (r *review) ollamaObjects(o object, key, field, goType string) []object {
	r.ollamaType(ollamaFieldType, o[key], "array", field, "[]"+goType)
	elements, _ := o[key].([]any)
	for _, element := range elements {
		r.ollamaType(ollamaFieldType, element, "object", field, goType)
	}
	return o.list(key)
}

// ollamaType refuses a value that is neither null nor of the wanted JSON type.
func (r *review) ollamaType(constraint string, value any, want, field, goType string) {
	got := jsonType(value)
	if got != want && got != "null" {
		r.refuse(constraint, "json: cannot unmarshal %s into Go struct field ChatRequest.%s of type %s", got, field, goType)
	}
}

func jsonType(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "bool"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}
