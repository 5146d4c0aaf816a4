package providertest

import (
	"slices"
)

var (
	converseID      = re(`^[a-zA-Z0-9_.:-]{1,64}$`)
	converseName    = re(`^[a-zA-Z0-9_-]{1,64}$`)
	badDocumentName = re(`[^\pL\pN\s_()\[\]-]|\s\s`)
)

func checkConverse(r *review) {
	var messages []turn
	for _, m := range r.body.list("messages") {
		messages = append(messages, turn{m.text("role"), m.list("content")})
	}
	if at(messages, 0).role != "user" && r.modelIs("nova", "llama", "mistral") {
		r.refuse("bedrock/first-turn-user", "A conversation must start with a user message.")
	}
	for i, m := range messages {
		switch {
		case len(m.blocks) == 0:
			r.refuse("bedrock/empty-content", "The content field in the Message object at messages.%d is empty.", i)
		case slices.ContainsFunc(m.blocks, func(b object) bool { return b["text"] == "" }),
			!slices.ContainsFunc(m.blocks, func(b object) bool { return !b.has("text") || !blank(b.text("text")) }):
			r.refuse("bedrock/blank-text", "The text field in the ContentBlock object at messages.%d is blank.", i)
		}
		if at(messages, i-1).role == m.role && len(children(m.blocks, "toolResult")) > 0 {
			r.refuse("bedrock/split-results", "Expected toolResult blocks at messages.%d.content", i-1)
		}
	}
	r.conversePairing(joinRoles(messages))
	blocks := blocksOf(messages)
	r.converseTools(children(blocks, "toolUse"), children(blocks, "toolResult"))
	r.converseReasoning(children(blocks, "reasoningContent"))
	r.converseMedia(blocks)
	r.checkNames(converseNames, true)
}

// toolUseIDs returns the ids of the "toolUse" or "toolResult" blocks of t, as key says. It leaves out
// the tools that the server runs itself.
func toolUseIDs(t turn, key string) []string {
	var ids []string
	for _, tool := range children(t.blocks, key) {
		if tool.kind() != "server_tool_use" && (key == "toolUse" || t.role == "user") {
			ids = append(ids, tool.text("toolUseId"))
		}
	}
	return ids
}

func (r *review) conversePairing(turns []turn) {
	for i, t := range turns {
		calls, results := toolUseIDs(t, "toolUse"), toolUseIDs(t, "toolResult")
		answered := toolUseIDs(at(turns, i+1), "toolResult")
		answered = append(answered, texts(children(t.blocks, "toolResult"), "toolUseId")...) // the server's own results
		r.refuseEach(missingFrom(answered, calls), "bedrock/unanswered-call",
			"Expected toolResult blocks at messages.%d.content for the following Ids: %s", i+1)
		if len(missingFrom(toolUseIDs(at(turns, i-1), "toolUse"), results)) > 0 {
			r.refuse("bedrock/orphan-result",
				"The number of toolResult blocks at messages.%d.content exceeds the number of toolUse blocks of previous turn.", i)
		}
		const duplicate = "The %s blocks at messages.%d.content contain duplicate Ids: %s"
		r.refuseEach(repeated(calls), "bedrock/duplicate-call-id", duplicate, "toolUse", i)
		r.refuseEach(repeated(results), "bedrock/duplicate-result", duplicate, "toolResult", i)
		hasText := slices.ContainsFunc(t.blocks, func(b object) bool { return b.has("text") })
		if len(results) > 0 && hasText && r.modelIs("llama", "mistral", "writer") {
			r.refuse("bedrock/result-mixed-with-text",
				"Conversation blocks and tool result blocks cannot be provided in the same turn.")
		}
	}
}

func (r *review) converseTools(calls, results []object) {
	if len(calls)+len(results) > 0 && r.body.child("toolConfig").empty("tools") {
		r.refuse("bedrock/tool-config-missing",
			"The toolConfig field must be defined when using toolUse and toolResult content blocks.")
	}
	idPattern := converseID
	if r.modelIs("claude") {
		idPattern = converseName
	}
	for _, call := range calls {
		if !idPattern.MatchString(call.text("toolUseId")) {
			r.refuse("bedrock/id-pattern", "Value at 'toolUse.toolUseId' failed to satisfy constraint: %s", idPattern)
		}
		if !converseName.MatchString(call.text("name")) {
			r.refuse("bedrock/name-pattern", "Value at 'toolUse.name' failed to satisfy constraint: %s", converseName)
		}
		if call.child("input") == nil {
			r.refuse("bedrock/input-not-object", "The format of the value at toolUse.input is invalid.")
		}
	}
	for _, result := range results {
		if result.text("status") == "error" && result.empty("content") {
			r.refuse("bedrock/empty-error-result", "The content field at toolResult cannot be empty when status value is error.")
		}
		notObject := func(b object) bool { return b.has("json") && b.child("json") == nil }
		if slices.ContainsFunc(result.list("content"), notObject) {
			r.refuse("bedrock/json-result-not-object",
				"The format of the value at toolResult.content.json is invalid. Provide a json object for the field.")
		}
	}
}

func (r *review) converseReasoning(blocks []object) {
	for _, block := range blocks {
		reasoning := block.child("reasoningText")
		if reasoning != nil && reasoning.empty("signature") && r.modelIs("claude") {
			r.refuse("bedrock/unsigned-reasoning", "The model returned the following errors: thinking.signature: Field required")
		}
		r.refuseIfStale(reasoning.text("signature"), staleClaudeSignature)
		r.refuseIfStale(block.text("redactedContent"), staleRedaction)
	}
}

func (r *review) converseMedia(blocks []object) {
	images := children(blocks, "image")
	for _, result := range children(blocks, "toolResult") {
		images = append(images, children(result.list("content"), "image")...)
	}
	for _, image := range images {
		if !image.child("source").has("bytes") {
			continue
		}
		data := image.child("source").text("bytes")
		format, side := imageHeader(data)
		if format == "" || format != image.text("format") {
			r.refuse("bedrock/image-format",
				"Value at 'image.format' failed to satisfy constraint: it must be the format of the bytes")
		}
		if len(data) > 5<<20 || side > 8000 {
			r.refuse("bedrock/image-size", "image exceeds 5 MB maximum or 8000 pixels")
		}
	}
	names := texts(children(blocks, "document"), "name")
	if slices.ContainsFunc(names, badDocumentName.MatchString) {
		r.refuse("bedrock/document-name-pattern",
			"The document file name can only contain alphanumeric characters, single whitespace "+
				"characters, hyphens, parentheses, and square brackets.")
	}
	if len(repeated(names)) > 0 {
		r.refuse("bedrock/duplicate-document-name", "Messages can't contain duplicate document names.")
	}
}
