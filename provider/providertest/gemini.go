package providertest

import (
	"cmp"
	"slices"
	"strings"
)

const missingThoughtSignature = "Function call is missing a thought_signature in functionCall parts."

var snakeJoint = re(`_.`)

// toCamelCase gives the members of o their usual spelling, and returns o. Google also takes snake_case.
func toCamelCase(o object) object {
	for _, name := range o.names() {
		usual := snakeJoint.ReplaceAllStringFunc(name, func(joint string) string { return strings.ToUpper(joint[1:]) })
		if usual != name {
			o[usual] = o[name]
			delete(o, name)
		}
	}
	return o
}

// repeatedField reads a list, for which Google also takes a single object.
func repeatedField(o object, key string) []object {
	if single := o.child(key); single != nil {
		return []object{single}
	}
	return o.list(key)
}

// prompt returns the body without Cloud Code's envelope.
func (r *review) prompt() object {
	if inner := r.body.child("request"); inner != nil {
		return inner
	}
	return r.body
}

func checkGemini(r *review) {
	request := r.prompt()
	contents := repeatedField(request, "contents")
	if len(contents) == 0 {
		r.refuse("gemini/no-contents", "GenerateContentRequest.contents: contents is not specified")
	}
	var turns []turn
	for i, content := range contents {
		t := turn{cmp.Or(content.text("role"), "user"), repeatedField(content, "parts")}
		if t.role != "user" && t.role != "model" {
			r.refuse("gemini/role", "Please use a valid role: user, model.")
		}
		for _, part := range t.blocks {
			r.geminiPart(toCamelCase(part))
		}
		switch last := len(turns) - 1; {
		case len(t.blocks) == 0:
			r.refuse("gemini/empty-parts", "GenerateContentRequest.contents[%d].parts: contents.parts must not be empty.", i)
		case t.role == "model" && at(turns, last).role == "model" && len(t.calls()) > 0:
			turns[last].blocks = append(turns[last].blocks, t.blocks...)
		default:
			turns = append(turns, t)
		}
	}
	r.geminiPairing(turns, !toCamelCase(request).empty("cachedContent"))
	r.geminiCurrentTurn(turns)
	r.checkNames(geminiNames, true)
}

func (t turn) calls() []object { return children(t.blocks, "functionCall") }

func (t turn) responses() []object { return children(t.blocks, "functionResponse") }

func (r *review) geminiPairing(turns []turn, cachedPrefix bool) {
	const miscounted = "Please ensure that the number of function response parts is equal to " +
		"the number of function call parts of the function call turn."
	for i, t := range turns {
		opens := i == 0 && !cachedPrefix
		if len(t.responses()) > 0 && (opens || i > 0 && len(turns[i-1].calls()) == 0) {
			r.refuse("gemini/orphan-response",
				"Please ensure that function response turn comes immediately after a function call turn.")
		}
		calls, answers := len(t.calls()), len(at(turns, i+1).responses())
		if calls > 0 && opens {
			r.refuse("gemini/call-position",
				"Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
		}
		switch {
		case calls == 0 || calls == answers:
		case answers > 0 && len(at(turns, i+2).responses()) > 0:
			r.refuse("gemini/split-responses", miscounted)
		default:
			r.refuse("gemini/response-count", miscounted)
		}
	}
}

// geminiCurrentTurn checks the turns that follow the last prompt of the user.
func (r *review) geminiCurrentTurn(turns []turn) {
	if r.version(geminiModel) >= 36 && at(turns, len(turns)-1).role == "model" {
		r.refuse("gemini/trailing-model", "Requests ending with a model turn are not supported.")
	}
	if r.version(geminiModel) < 30 {
		return
	}
	for _, t := range slices.Backward(turns) {
		if t.role == "user" && len(t.responses()) == 0 {
			return
		}
		firstCall := slices.IndexFunc(t.blocks, func(part object) bool { return part.has("functionCall") })
		if firstCall >= 0 && t.blocks[firstCall].empty("thoughtSignature") {
			r.refuse("gemini/signature-missing", missingThoughtSignature)
		}
	}
}

func (r *review) geminiPart(part object) {
	signature := part.text("thoughtSignature")
	if _, err := decodeBase64(signature); err != nil {
		r.refuse("gemini/signature-encoding", "Invalid value at 'thought_signature' (TYPE_BYTES), Base64 decoding failed")
	}
	if r.modelIs("claude") {
		r.refuseIfStale(signature, staleClaudeSignature)
		if part.is("thought") && signature == "" {
			r.refuse("antigravity/unsigned-thought", "Invalid `signature` in `thinking` block")
		}
	} else {
		r.refuseIfStale(signature, staleGeminiSignature)
	}
	r.geminiFunction(part.child("functionCall"), "args")
	r.geminiFunction(part.child("functionResponse"), "response")
	data := toCamelCase(part.child("inlineData"))
	isRefused := slices.Contains([]string{"png", "jpeg", "image/jpg", "image/bmp", "image/tiff"}, data.text("mimeType"))
	r.checkGoogleImage(data.text("mimeType"), data.text("data"), isRefused)
}

// checkGoogleImage checks inline data. Google's two APIs differ in the media types that they refuse.
func (r *review) checkGoogleImage(mediaType, data string, typeIsRefused bool) {
	if typeIsRefused {
		r.refuse("image/media-type", "Unsupported MIME type: %s", mediaType)
	} else if mediaType == "image/png" || mediaType == "image/jpeg" || mediaType == "image/webp" {
		if format, _ := imageHeader(data); format == "" {
			r.refuse("image/undecodable", "Provided image is not valid.")
		}
	}
}

func (r *review) geminiFunction(function object, payload string) {
	if function == nil {
		return
	}
	if function.empty("name") {
		r.refuse("gemini/name-empty", "function.name: Name cannot be empty.")
	}
	if function.has(payload) && function.child(payload) == nil {
		r.refuse("gemini/struct-value",
			"Invalid JSON payload received at '%s': Proto field is not repeating, cannot start list.", payload)
	}
	if r.modelIs("claude") && function.empty("id") {
		r.refuse("antigravity/call-id", "tool_use.id: Field required")
	}
}
