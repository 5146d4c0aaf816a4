package providertest

import (
	"slices"
	"strings"
	"unicode"
)

func (r *review) claudeOnVertex() bool { return strings.HasSuffix(r.path, "Predict") }

func checkAnthropic(r *review) {
	var messages []turn
	for _, m := range r.body.list("messages") {
		blocks := m.list("content")
		if text := m.text("content"); text != "" {
			blocks = []object{{"type": "text", "text": text}}
		}
		messages = append(messages, turn{m.text("role"), blocks})
	}
	if len(messages) == 0 {
		r.refuse("anthropic/no-messages", "messages: at least one message is required")
		return
	}
	r.anthropicPairing(joinRoles(messages))
	r.anthropicServerTools(joinRoles(messages))
	// Other vendors serve this API too, but are known to check only pairing and names.
	atMaker := r.modelIs("claude") || r.hostedBy("anthropic.com") || r.onLoopback()
	if atMaker {
		blocks := blocksOf(messages)
		r.anthropicMessages(messages)
		for _, block := range blocks {
			r.anthropicBlock(block)
		}
		r.anthropicEnding(messages)
		r.anthropicImages(blocks)
		r.anthropicCacheMarkers(slices.Concat(r.body.list("tools"), r.body.list("system"), blocks))
	}
	if atMaker || r.protocol != bedrockProtocol { // on Bedrock, each maker's models take a body of their own
		r.checkNames(anthropicNames, atMaker)
	}
}

func (t turn) callIDs() []string { return texts(ofKind(t.blocks, "tool_use"), "id") }

func (t turn) resultIDs() []string { return texts(ofKind(t.blocks, "tool_result"), "tool_use_id") }

func isToolResult(block object) bool { return block.kind() == "tool_result" }

func isNotToolResult(block object) bool { return !isToolResult(block) }

func isServerCall(block object) bool {
	return block.kind() == "server_tool_use" || block.kind() == "mcp_tool_use"
}

func isServerResult(block object) bool { return strings.HasSuffix(block.kind(), "_tool_result") }

func (r *review) anthropicPairing(turns []turn) {
	const unanswered = "messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s"
	for i, t := range turns {
		if i == 0 && r.body.child("thread").kind() == "continue" && t.role == "user" {
			continue // the calls are on the server
		}
		calls, results := t.callIDs(), t.resultIDs()
		if len(calls) > 0 && t.role != "assistant" {
			r.refuse("anthropic/block-wrong-role", "messages.%d: `tool_use` blocks can only be in `assistant` messages", i)
		}
		r.refuseEach(missingFrom(at(turns, i+1).resultIDs(), calls), "anthropic/unanswered-call", unanswered, i)
		r.refuseEach(repeated(calls), "anthropic/duplicate-call-id", "messages.%d: `tool_use` ids must be unique: %s", i)
		r.refuseEach(missingFrom(at(turns, i-1).callIDs(), results), "anthropic/orphan-result",
			"messages.%d: unexpected `tool_use_id` found in `tool_result` blocks: %s", i)
		r.refuseEach(repeated(results), "anthropic/duplicate-result",
			"messages.%d: each tool_use must have a single result: %s", i)
		if slices.ContainsFunc(t.blocks[:len(results)], isNotToolResult) {
			r.refuse("anthropic/result-not-first", unanswered, i-1, results[len(results)-1])
		}
		firstCall := slices.IndexFunc(t.blocks, func(b object) bool { return b.kind() == "tool_use" })
		if firstCall >= 0 && slices.ContainsFunc(t.blocks[firstCall:], isServerResult) {
			r.refuse("anthropic/server-result-after-call", unanswered, i, calls[0])
		}
	}
}

func (r *review) anthropicServerTools(turns []turn) {
	all := blocksOf(turns)
	ids, answered := texts(all, "id"), texts(all, "tool_use_id")
	for i, t := range turns {
		for _, b := range t.blocks {
			if isServerCall(b) && !slices.Contains(answered, b.text("id")) &&
				slices.ContainsFunc(blocksOf(turns[i+1:]), isNotToolResult) {
				r.refuse("anthropic/unanswered-server-call",
					"messages.%d: tool use with id `%s` was found without a corresponding result block", i, b.text("id"))
			}
			if isServerResult(b) && !slices.Contains(ids, b.text("tool_use_id")) {
				r.refuse("anthropic/orphan-server-result",
					"messages.%d: each `%s` block must have a corresponding `server_tool_use` block before it", i, b.kind())
			}
		}
	}
}

func (r *review) anthropicMessages(messages []turn) {
	var filled []turn
	for i, m := range messages {
		if len(m.blocks) == 0 {
			if m.role != "system" && (m.role != "assistant" || i < len(messages)-1) {
				r.refuse("anthropic/empty-content",
					"messages.%d: all messages must have non-empty content except for the optional final assistant message", i)
			}
			continue
		}
		filled = append(filled, m)
		if !slices.ContainsFunc(m.blocks, func(b object) bool { return b.kind() != "text" || !blank(b.text("text")) }) {
			r.refuse("anthropic/whitespace-text", "messages.%d: text content blocks must contain non-whitespace text", i)
		}
	}
	turns := joinRoles(filled)
	for i, t := range turns {
		if t.role == "assistant" && t.last().kind() == "thinking" {
			r.refuse("anthropic/thinking-last", "messages.%d: The final block in an assistant message cannot be `thinking`.", i)
		}
		before, after := at(turns, i-1), at(turns, i+1)
		if t.role == "system" && (before.role != "user" && !isServerResult(before.last()) || after.role == "user") {
			r.refuse("anthropic/system-placement",
				"messages.%d: role 'system' must follow a user message, and be last or precede an assistant message", i)
		}
	}
}

func (r *review) anthropicBlock(b object) {
	switch b.kind() {
	case "text":
		if b.text("text") == "" {
			r.refuse("anthropic/empty-text", "messages: text content blocks must be non-empty")
		}
	case "tool_use":
		if !plainName.MatchString(b.text("id")) {
			r.refuse("anthropic/id-pattern", "tool_use.id: String should match pattern '%s'", plainName)
		}
		if b.child("input") == nil {
			r.refuse("anthropic/input-not-object", "tool_use.input: Input should be a valid dictionary")
		}
	case "tool_result":
		if b.is("is_error") && b.empty("content") {
			r.refuse("anthropic/empty-error-result", "tool_result: content cannot be empty if `is_error` is true")
		}
	case "thinking":
		if blank(b.text("signature")) {
			r.refuse("anthropic/unsigned-thinking", "thinking.signature: Field required")
		}
		r.refuseIfStale(b.text("signature"), staleClaudeSignature)
	case "redacted_thinking":
		r.refuseIfStale(b.text("data"), staleRedaction)
	case "compaction":
		if b["content"] == "" {
			r.refuse("anthropic/empty-compaction", "compaction.content: content cannot be empty")
		}
	}
}

func (r *review) anthropicEnding(messages []turn) {
	final := messages[len(messages)-1]
	claude := r.version(claudeModel)
	thinking := r.body.child("thinking").kind() == "enabled"
	paused := slices.ContainsFunc(final.blocks, func(b object) bool { return isServerCall(b) || b.kind() == "compaction" })
	if final.role == "assistant" && final.last().kind() == "text" && !paused {
		if claude >= 46 {
			r.refuse("anthropic/prefill-unsupported",
				"This model does not support assistant message prefill. The conversation must end with a user message.")
		} else if thinking {
			r.refuse("anthropic/prefill-with-thinking", "An assistant message cannot be prefilled while thinking is enabled.")
		}
		if text := final.last().text("text"); text != strings.TrimRightFunc(text, unicode.IsSpace) {
			r.refuse("anthropic/prefill-trailing-whitespace",
				"messages: final assistant content cannot end with trailing whitespace")
		}
	}
	if !thinking || claude == 0 || claude >= 45 || !isToolResult(at(final.blocks, 0)) {
		return
	}
	var opening string // the type of the block that opens the tool loop
	for _, m := range messages {
		switch {
		case len(m.blocks) == 0:
		case m.role == "user" && !isToolResult(m.blocks[0]):
			opening = ""
		case m.role == "assistant" && opening == "":
			opening = m.blocks[0].kind()
		}
	}
	if opening != "" && opening != "thinking" && opening != "redacted_thinking" {
		r.refuse("anthropic/loop-without-thinking", "Expected `thinking` or `redacted_thinking`, but found `%s`.", opening)
	}
}

func (r *review) anthropicImages(blocks []object) {
	var images []object
	for _, block := range blocks {
		images = append(images, ofKind(append(block.list("content"), block), "image")...)
	}
	maxMB := 10
	if r.protocol == bedrockProtocol || r.claudeOnVertex() {
		maxMB = 5
	}
	for _, source := range ofKind(children(images, "source"), "base64") {
		format, side := imageHeader(source.text("data"))
		if format == "" {
			r.refuse("anthropic/image-undecodable", "image.source.base64: The image data was not valid")
		} else if label := source.text("media_type"); label != "image/"+format {
			r.refuse("anthropic/image-type-mismatch", "Image does not match the provided media type %s", label)
		}
		if side > 8000 {
			r.refuse("anthropic/image-dimensions", "At least one of the image dimensions exceed max allowed size: 8000 pixels")
		}
		if side > 2000 && len(images) > 20 {
			r.refuse("anthropic/many-image-dimensions",
				"At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels")
		}
		if len(source.text("data")) > maxMB<<20 {
			r.refuse("anthropic/image-bytes", "image exceeds %d MB maximum", maxMB)
		}
	}
}

func (r *review) anthropicCacheMarkers(holders []object) {
	markers := children(holders, "cache_control")
	if len(markers) > 4 {
		r.refuse("anthropic/cache-count", "A maximum of 4 blocks with cache_control may be provided. Found %d.", len(markers))
	}
	for i := 1; i < len(markers); i++ {
		if markers[i].text("ttl") == "1h" && markers[i-1].text("ttl") != "1h" {
			r.refuse("anthropic/cache-ttl-order",
				"a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block")
		}
	}
}
