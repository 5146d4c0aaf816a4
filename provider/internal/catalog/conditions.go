package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// The conditions here look at one request, mostly at its settings.

// Holds returns a condition that is false for a transcript that has no block of these kinds.
func Holds(kinds chain.Kind) Condition {
	return func(tr *chain.Transcript) bool { return tr.MayHold(0, kinds) }
}

// hasToolConfig reports whether a Converse request declares tools. A request that uses a prompt stored in
// Bedrock is stateful, and that prompt is assumed to declare them, as is the request around a bare list.
func hasToolConfig(tr *chain.Transcript) bool {
	return !tr.Member("toolConfig.tools").Empty() || tr.Stateful() || tr.IsList()
}

// ThinkingEnabled reports whether a request asks for thinking with a fixed budget.
func ThinkingEnabled(tr *chain.Transcript) bool { return thinkingMode(tr).Is("enabled") }

const converseThinking = "additionalModelRequestFields.thinking"

func thinkingMode(tr *chain.Transcript) chain.Value {
	if mode := tr.Member("thinking.type"); mode != nil {
		return mode
	}
	return tr.Member(converseThinking + ".type")
}

// AsksForSummary reports whether a request asks the provider to compact the history. Such a request may end
// in a reply, which is then part of what is summarized and not a prefill.
func AsksForSummary(tr *chain.Transcript) bool { return tr.Member("compaction").Exists() }

func thinkingNotDisabled(tr *chain.Transcript) bool { return !thinkingMode(tr).Is("disabled") }

func thinkingOn(tr *chain.Transcript) bool {
	return thinkingMode(tr).Exists() && thinkingNotDisabled(tr)
}

func thinksWithTools(tr *chain.Transcript) bool {
	return thinkingNotDisabled(tr) && !tr.Member("tools").Empty()
}

// reasoningOn reports whether an OpenRouter request turns reasoning on, by "reasoning" or by
// "reasoning_effort".
func reasoningOn(tr *chain.Transcript) bool {
	off := func(v chain.Value) bool { return v.Blank() || v.Is("false") || v.Is("off") || v.Is("none") }
	for _, path := range [...]string{"reasoning.effort", "reasoning.enabled"} {
		if v := tr.Member(path); v.Exists() && off(v) {
			return !off(tr.Member("reasoning_effort"))
		}
	}
	return !off(tr.Member("reasoning")) || !off(tr.Member("reasoning_effort"))
}

// KeepsReasoning reports whether a request asks that the reasoning of earlier turns be kept. Each vendor has
// its own name for that setting, and self-hosted servers take it among the chat template's arguments.
func KeepsReasoning(tr *chain.Transcript) bool {
	const (
		keeps = "preserve_thinking|preserve_reasoning|keep_thinking|keep_reasoning|retain_reasoning|" +
			"reasoning_history|keep|context"
		clears = "clear_thinking|clear_reasoning|drop_thinking|truncate_history_thinking"
	)
	for _, holder := range [...]string{
		"", "thinking.", "reasoning.", "chat_template_kwargs.",
		"extra_body.", "extra_body.thinking.", "extra_body.chat_template_kwargs.",
	} {
		if tr.Member(holder+clears).Is("false") || keeping.Match(tr.Member(holder+keeps)) {
			return true
		}
	}
	return false
}

const keeping lazyregexp.Regexp = `^(true$|"(all|preserve|keep))`

// InsistsOnStaleError reports whether a request asks to be refused if a signature is stale.
func InsistsOnStaleError(tr *chain.Transcript) bool {
	return tr.Member("thinking.block_binding.prefix_mismatch_behavior").Is("error")
}

// EachContainer visits each member that names a code-execution container on the server. It passes the value
// that would ask for a new container, which is nil if the member should be deleted.
func EachContainer(tr *chain.Transcript, visit func(holder chain.Object, path string, fresh chain.Value)) {
	for _, path := range [...]string{"container", "container.id"} {
		if tr.Member(path).IsString() {
			visit(tr.Object(), path, nil)
		}
	}
	for tool := range tr.Object().Elements("tools") {
		if tool.Member("container").IsString() {
			visit(tool, "container", chain.Value(`{"type":"auto"}`))
		}
	}
}
