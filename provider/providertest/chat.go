package providertest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

var mistralID = re(`^[a-zA-Z0-9]{9}$`)

func (r *review) atOpenAI() bool {
	return r.hostedBy("openai.com", "openai.azure.com", "chatgpt.com") || r.onLoopback() && !r.atMistral()
}

func (r *review) atMistral() bool {
	return r.hostedBy("mistral.ai") || strings.HasSuffix(r.path, "/agents/completions")
}

func (r *review) atMoonshot() bool { return r.hostedBy("moonshot.ai", "moonshot.cn") }

func (r *review) atOpenRouter() bool { return r.hostedBy("openrouter.ai") }

// Ollama and vLLM run on any host, so they are recognized by their default ports.
func (r *review) atOllama() bool { return r.url.Port() == "11434" }

func (r *review) atVLLM() bool { return r.url.Port() == "8000" }

func checkChat(r *review) {
	messages := r.body.list("messages")
	if len(messages) == 0 {
		r.refuse("chat/no-messages", "Invalid 'messages': empty array.")
		return
	}
	r.chatPairing(messages)
	r.chatCalls(messages)
	currentTurn := 0
	for i, m := range messages {
		if m.text("role") == "user" {
			currentTurn = i
		}
	}
	for i, m := range messages {
		r.chatContent(i, m)
		r.chatReasoning(i, m)
		r.chatGeminiSignatures(m, i >= currentTurn)
	}
	r.chatRoleOrder(messages)
	r.checkNames(chatNames, r.atOpenAI())
}

func (r *review) chatPairing(messages []object) {
	var unanswered, missed, answered []string
	closeCalls := func() {
		r.refuseEach(unanswered, "chat/unanswered-call",
			"An assistant message with 'tool_calls' must be followed by tool messages responding "+
				"to each 'tool_call_id'. No response for: %s")
		missed, unanswered, answered = append(missed, unanswered...), nil, nil
	}
	const orphan = "messages[%d]: messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
	for i, m := range messages {
		id := m.text("tool_call_id")
		switch call := slices.Index(unanswered, id); {
		case m.text("role") != "tool":
			closeCalls()
			unanswered = texts(m.list("tool_calls"), "id")
		case call >= 0:
			unanswered, answered = slices.Delete(unanswered, call, call+1), append(answered, id)
		case slices.Contains(answered, id):
			r.refuse("chat/duplicate-result", "Duplicate value for 'tool_call_id' of '%s' in messages[%d].", id, i)
		case slices.Contains(missed, id):
			r.refuse("chat/misplaced-result", orphan, i)
		default:
			r.refuse("chat/orphan-result", orphan, i)
		}
	}
	closeCalls()
}

func (r *review) chatCalls(messages []object) {
	seen := map[string]bool{}
	for _, m := range messages {
		if r.atMistral() {
			clear(seen) // Mistral refuses a repeated id only within one message
		}
		for _, call := range m.list("tool_calls") {
			id := call.text("id")
			if seen[id] && (r.atMoonshot() || r.atMistral()) {
				r.refuse("chat/duplicate-call-id", "tool call id %s is duplicated", id)
			}
			seen[id] = true
			switch {
			case r.atOpenAI() && len(id) > 40:
				r.refuse("chat/call-id-length",
					"Invalid 'tool_calls.id': string too long. Expected a string with maximum length 40.")
			case r.atMistral() && !mistralID.MatchString(id):
				r.refuse("mistral/call-id", "Tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9.", id)
			case r.atOpenRouter() && r.modelIs("claude") && !plainName.MatchString(id):
				r.refuse("openrouter/claude-call-id", "tool_use.id: String should match pattern '%s'", plainName)
			}
			if function := call.child("function"); function != nil {
				r.chatFunction(function)
			}
		}
	}
}

func (r *review) chatFunction(function object) {
	if r.atOpenAI() && !plainName.MatchString(function.text("name")) {
		r.refuse("chat/call-name", "Invalid 'function.name': string does not match pattern '%s'.", plainName)
	}
	arguments, isString := function["arguments"].(string)
	if r.atOpenAI() && !isString {
		r.refuse("chat/arguments-type",
			"Invalid type for 'function.arguments': expected a string, but got an object instead.")
	}
	if r.atOllama() && isString && !json.Valid([]byte(arguments)) {
		r.refuse("chat/arguments-json", "invalid tool call arguments")
	}
}

func (r *review) chatContent(i int, m object) {
	role := m.text("role")
	if m.has("tool_calls") && m.empty("tool_calls") && (r.atOpenAI() || r.hostedBy("deepseek.com")) {
		r.refuse("chat/empty-tool-calls", "Invalid 'messages[%d].tool_calls': empty array.", i)
	}
	needsContent := m.empty("tool_calls") && m.empty("function_call") && m.empty("audio") && m.empty("refusal")
	if r.atOpenAI() && !m.has("content") && needsContent {
		r.refuse("chat/null-content", "Invalid value for 'messages[%d].content': expected a string, got null.", i)
	}
	if role == "assistant" && m.empty("content") && m.empty("tool_calls") && (r.atMistral() || r.atMoonshot()) {
		r.refuse("chat/empty-message", "the message at position %d with role 'assistant' must not be empty", i)
	}
	if r.atMistral() || r.hostedBy("groq.com") {
		r.forbidMember("chat/unknown-field", m, "provider_specific_fields")
	}
	for _, part := range ofKind(m.list("content"), "image_url") {
		r.checkImageURL(part.child("image_url").text("url"))
		if role != "user" && r.atOpenAI() {
			r.refuse("chat/image-role", "Invalid 'messages[%d]'. Image URLs are only allowed for messages with role 'user'.", i)
		}
	}
}

func (r *review) forbidMember(constraint string, m object, key string) {
	switch _, present := m[key]; {
	case present && r.atMistral():
		r.refuseWith(http.StatusUnprocessableEntity, constraint, "extra_forbidden: %s", key)
	case present:
		r.refuse(constraint, "property '%s' is unsupported", key)
	}
}

func (r *review) chatReasoning(i int, m object) {
	if r.atMistral() || r.hostedBy("groq.com", "cerebras.ai") {
		r.forbidMember("chat/reasoning-field", m, "reasoning_content")
	}
	if !m.empty("tool_calls") && !m.has("reasoning_content") && r.body.child("thinking").kind() != "disabled" {
		if r.hostedBy("deepseek.com") && !r.body.empty("tools") && r.model != "deepseek-chat" {
			r.refuse("deepseek/reasoning-missing",
				"The `reasoning_content` in the thinking mode must be passed back to the API.")
		}
		if r.atMoonshot() {
			r.refuse("kimi/reasoning-missing",
				"thinking is enabled but reasoning_content is missing in assistant tool call message at index %d", i)
		}
	}
	for _, detail := range m.list("reasoning_details") {
		if r.atOpenRouter() && r.modelIs("claude") && detail.kind() == "reasoning.text" && detail.empty("signature") {
			r.refuse("openrouter/unsigned-reasoning", "messages.%d: Invalid `signature` in `thinking` block", i)
		}
		r.refuseIfStale(detail.text("signature"), staleClaudeSignature)
		if r.modelIs("gemini") {
			r.refuseIfStale(detail.text("data"), staleGeminiSignature)
		} else {
			r.refuseIfStale(detail.text("data"), staleEncryption)
		}
	}
}

func (r *review) chatGeminiSignatures(m object, inCurrentTurn bool) {
	for i, call := range m.list("tool_calls") {
		signature := call.child("extra_content").child("google").text("thought_signature")
		r.refuseIfStale(signature, staleGeminiSignature)
		switch {
		case i > 0 || !inCurrentTurn || r.version(geminiModel) < 30:
		case r.atOpenRouter() && m.empty("reasoning_details"):
			r.refuse("openrouter/gemini-signature", missingThoughtSignature)
		case r.hostedBy("googleapis.com") && signature == "":
			r.refuse("geminicompat/signature-missing", missingThoughtSignature)
		}
	}
}

func (r *review) chatRoleOrder(messages []object) {
	if final := messages[len(messages)-1]; final.text("role") == "assistant" {
		if r.atMistral() && !final.is("prefix") {
			r.refuse("mistral/last-role",
				"Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant")
		}
		if r.atOpenRouter() && r.version(claudeModel) >= 46 {
			r.refuse("openrouter/claude-prefill", "This model does not support assistant message prefill.")
		}
	}
	if !r.atVLLM() || !r.modelIs("gemma-3", "gemma3") {
		return
	}
	for i := 1; i < len(messages); i++ {
		if role := messages[i].text("role"); role == "system" {
			r.refuse("template/system-position", "System message must be at the beginning.")
		} else if role != "tool" && role == messages[i-1].text("role") {
			r.refuse("template/alternation", "Conversation roles must alternate user/assistant/user/assistant/...")
		}
	}
}
