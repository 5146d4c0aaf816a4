package opencode

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// opencode sends these texts for parts that have no text of their own.
const (
	compactionPrompt = "What did we do so far?"
	subtaskPrompt    = "The following tool was executed by the user"
	clearedOutput    = "[Old tool result content cleared]"
	unfinishedOutput = "[Tool execution was interrupted]"
)

// text returns a text block. The signature may be nil.
func text(v, signature chain.Value) rawjson.Object {
	return rawjson.Literal(store.Text, wellFormed(v), signature)
}

// wellFormed returns v as a string in which, as opencode does it, lone surrogates are replaced.
func wellFormed(v chain.Value) chain.Value {
	if !v.IsString() || bytes.Contains(v, []byte(`\ud`)) {
		return chain.Quote(v.String())
	}
	return v
}

// promptBlock converts a part of a prompt. It returns the zero Object for a part that opencode does not send.
func promptBlock(part rawjson.Object) rawjson.Object {
	switch {
	case is(part, "text") && !part.Is("ignored", "true") && !part.Get("text").Empty():
		return text(part.Get("text"), nil)
	// Text files and folders are skipped, because opencode stores their content in separate text parts.
	case is(part, "file") && !part.Is("mime", "text/plain") && !part.Is("mime", "application/x-directory"):
		return fileBlock(part)
	case is(part, "compaction"):
		return text(chain.Quote(compactionPrompt), nil)
	case is(part, "sealedSummary"):
		return part
	case is(part, "subtask"):
		return text(chain.Quote(subtaskPrompt), nil)
	}
	return rawjson.Object{}
}

// inlineData returns the base64 of a file that has a data URL, or nil.
func inlineData(file rawjson.Object) chain.Value {
	header, data, ok := bytes.Cut(file.Get("url"), []byte(","))
	if !ok || !bytes.HasPrefix(header, []byte(`"data:`)) {
		return nil
	}
	return slices.Concat([]byte(`"`), data)
}

func fileBlock(file rawjson.Object) rawjson.Object {
	return store.MediaBlock(file.Text("mime"), inlineData(file), file.Get("url"))
}

// replyBlocks converts the parts of one step, given the place of the first. own reports whether the current model wrote
// them. If it did not, opencode sends them without signatures, and sends reasoning as text.
func (x *export) replyBlocks(parts []rawjson.Object, at place, own bool) []block {
	var blocks []block
	firstCall := true
	for i := 0; i < len(parts); i++ {
		b, part := block{place: place{at.message, at.part + i}}, parts[i]
		var signature chain.Value
		if own {
			signature = x.geminiSignature(part)
		}
		switch said := part.Get("text"); {
		case is(part, "text") && !said.Empty():
			b.Object = text(said, signature)
		case is(part, "text") && own && 0 < i && i+1 < len(parts) && isSigned(parts[i-1]) && isSigned(parts[i+1]):
			b.Object = text(chain.Quote(" "), nil) // opencode sends a space between two signed blocks
		case is(part, "reasoning") && own:
			b.Object, b.more = x.thinking(parts[i:])
		case is(part, "reasoning") && !said.Blank():
			b.Object = text(said, nil)
		case is(part, "tool") && isHosted(part):
			b.Object = rawjson.Literal(store.Hosted, rawjson.Compact(part.Get("state")))
		case is(part, "tool"):
			if signature == nil && firstCall && x.api == geminiAPI && strings.Contains(x.model.id, "gemini-3") {
				signature = chain.Quote(store.DummySignature)
			}
			b.Object = store.CallBlock(x.callID(part), part.Get("tool"), part.Get("state.input"), signature)
			firstCall = false
		}
		if b.JSON != nil {
			blocks = append(blocks, b)
		}
		i += b.more
	}
	return blocks
}

// metadata returns the string at metadata.<provider>.<member> in a part, for the first of the providers that has one.
// opencode 2 has "native" in place of the provider.
func metadata(part rawjson.Object, member string, providers ...string) chain.Value {
	all := part.In("metadata")
	for _, provider := range append([]string{"native"}, providers...) {
		if v := all.In(provider).Get(member); v.IsString() {
			return v
		}
	}
	return nil
}

// isHosted reports whether the provider ran a tool, so that its result is part of the reply.
func isHosted(part rawjson.Object) bool {
	return part.Is("metadata.providerExecuted", "true")
}

func isSigned(part rawjson.Object) bool { return metadata(part, "signature", "anthropic") != nil }

func (x *export) geminiSignature(part rawjson.Object) chain.Value {
	if x.api != geminiAPI && x.api != chatAPI {
		return nil
	}
	return metadata(part, "thoughtSignature", "google", "vertex")
}

// thinking converts parts[0], which is reasoning, and returns how many following parts it has joined to it. If the API
// needs a signature and the part has none, the block is the zero Object.
func (x *export) thinking(parts []rawjson.Object) (b rawjson.Object, more int) {
	part, said := parts[0], wellFormed(parts[0].Get("text"))
	switch {
	case x.api == anthropicAPI || x.api == converseAPI:
		if signature := metadata(part, "signature", "anthropic", "bedrock"); signature != nil {
			b = rawjson.Literal(store.Thinking, said, signature)
		} else if data := metadata(part, "redactedData", "anthropic", "bedrock"); data != nil {
			b = rawjson.Literal(store.Thinking, said, data, chain.Value("true"))
		}
	case x.api == responsesAPI:
		return reasoningItem(parts)
	case said.Empty():
	case x.api == geminiAPI:
		b = rawjson.Literal(store.Thinking, said, x.geminiSignature(part))
	default:
		b = rawjson.Literal(store.Thinking, said, chain.Quote("reasoning_content"))
	}
	return b, 0
}

// reasoningItem joins consecutive reasoning parts that are summaries of the same Responses item. The block's signature
// is that whole item, as in pi's sessions.
func reasoningItem(parts []rawjson.Object) (b rawjson.Object, more int) {
	itemID := func(part rawjson.Object) chain.Value { return metadata(part, "itemId", "openai", "azure") }
	id := itemID(parts[0])
	var encrypted chain.Value
	var texts []string
	var summary []rawjson.Object
	for i, part := range parts {
		if i > 0 && (id == nil || !is(part, "reasoning") || !bytes.Equal(id, itemID(part))) {
			break
		}
		if v := metadata(part, "reasoningEncryptedContent", "openai", "azure"); v != nil {
			encrypted = v
		}
		if said := part.Text("text"); said != "" {
			texts = append(texts, said)
			summary = append(summary, rawjson.Literal(`{"type":"summary_text","text":%s}`, chain.Quote(said)))
		}
		more = i
	}
	if encrypted == nil {
		return rawjson.Object{}, more
	}
	const template = `{"type":"reasoning","id":%s,"summary":%s,"encrypted_content":%s}`
	item := rawjson.AsString(rawjson.Fill(template, id, rawjson.Array(summary), encrypted))
	return rawjson.Literal(store.Thinking, chain.Quote(strings.Join(texts, "\n\n")), item), more
}

const (
	notForClaude  = lazyregexp.Regexp(`[^a-zA-Z0-9_-]`)
	notForMistral = lazyregexp.Regexp(`[^a-zA-Z0-9]`)
	mistralModel  = lazyregexp.Regexp(`(?i)mistral|devstral|codestral|pixtral|mixtral`)
)

// callID returns the id of a call as opencode sends it to the current model. It rewrites ids for Claude and Mistral.
func (x *export) callID(part rawjson.Object) chain.Value {
	id := part.Text("callID")
	switch {
	case strings.Contains(x.model.id, "claude"):
		id = notForClaude.Replace(id, "_")
	case x.model.provider == "mistral" || mistralModel.MatchString(x.model.id):
		const zeros = "000000000"
		id = (notForMistral.Replace(id, "") + zeros)[:len(zeros)]
	}
	return chain.Quote(id)
}

// outcome returns the text that opencode sends as a tool's result, and whether it sends the result as an error.
func outcome(state rawjson.Object) (output chain.Value, failed bool) {
	switch state.Text("status") {
	case "completed":
		if isCleared(state) {
			return chain.Quote(clearedOutput), false
		}
		return state.Get("output"), false
	case "error":
		partial := state.In("metadata")
		if partial.Is("interrupted", "true") && partial.Get("output").IsString() {
			return partial.Get("output"), false
		}
		return state.Get("error"), true
	}
	return chain.Quote(unfinishedOutput), true
}

func isCleared(state rawjson.Object) bool { return state.Get("time.compacted").Exists() }

func resultBlocks(part rawjson.Object, at place) []block {
	var blocks []block
	state := part.In("state")
	if output, _ := outcome(state); !output.Blank() {
		blocks = append(blocks, block{Object: text(output, nil), place: at})
	}
	if !state.Is("status", "completed") || isCleared(state) {
		return blocks
	}
	for _, file := range state.List("attachments") {
		if inlineData(file) != nil {
			blocks = append(blocks, block{Object: fileBlock(file), place: at, attachment: file})
		}
	}
	return blocks
}
