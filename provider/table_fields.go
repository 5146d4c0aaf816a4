package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// fieldFixes are the target's rows for the general field rule.
func (t *traits) fieldFixes() (fixes []mw.FieldFix) {
	add := func(applies bool, fix mw.FieldFix) {
		if applies {
			fixes = append(fixes, fix)
		}
	}
	const spoken = chain.System | chain.User | chain.Assistant | chain.Result

	add(t.chat && (t.openAI || t.from("deepseek") || t.modelHas("qwen") && !t.minimal), mw.FieldFix{
		Roles: chain.Assistant, Path: "tool_calls", When: isEmptyList,
		Reason: "the list of calls is empty; delete it",
	})
	add(t.chat && (t.openAI || !t.minimal), mw.FieldFix{
		Roles: pick(t.minimal, spoken, chain.Result), Path: "content", When: isAbsent, Set: chain.Value(`""`),
		If:     func(turn *chain.Turn) bool { return !turn.Has(^chain.Thinking) },
		Reason: "the content is null; make it empty",
	})
	add(t.strictChat(), mw.FieldFix{
		Roles: spoken, Path: "reasoning_content",
		Reason: "the target refuses reasoning_content; delete it",
	})
	add(t.strictChat() && !t.from("cerebras"), mw.FieldFix{
		Roles: spoken, Path: "provider_specific_fields|status",
		Reason: "the target refuses a client's own members; delete them",
	})

	add(t.responses && t.openAI, mw.FieldFix{
		Roles: chain.Assistant, Kinds: chain.Thinking, Path: "status", When: chain.Value.Exists,
		Reason: "the target refuses a status on reasoning; delete it",
	})
	add(t.responses && t.openAI, mw.FieldFix{
		Roles: chain.Assistant, Kinds: chain.Thinking, Path: "summary", When: isAbsent, Set: chain.Value("[]"),
		Reason: "the reasoning has no summary; add an empty one",
	})
	add(t.responses && t.openAI, mw.FieldFix{
		Roles: chain.Assistant, Kinds: chain.Text, Path: "type", When: is("input_text"), Set: chain.Quote("output_text"),
		Reason: "the assistant's text is typed as input; retype it",
	})
	add(t.responses && t.openAI, mw.FieldFix{
		Roles: chain.Result, Path: "output", When: isAbsent, Set: chain.Value(`""`),
		If:     func(turn *chain.Turn) bool { return turn.Member("type").Is("function_call_output") },
		Reason: "the result has no output; make it empty",
	})
	add(t.codex, mw.FieldFix{
		Roles: chain.System, Path: "role", When: is("system"), Set: chain.Quote("developer"),
		Reason: "the target refuses the system role; make it developer",
	})

	add(t.gemini, mw.FieldFix{
		Roles: chain.Assistant, Path: "role", When: isNot("model"), Set: chain.Quote("model"),
		Reason: "the role is not one of Gemini's; make it model",
	})
	add(t.gemini, mw.FieldFix{
		Roles: chain.User | chain.Result, Path: "role", When: isNot("user"), Set: chain.Quote("user"),
		If:     func(turn *chain.Turn) bool { return !turn.Facts().InAssistant },
		Reason: "the role is not one of Gemini's; make it user",
	})

	add(t.converseFamily("gpt-oss"), mw.FieldFix{
		Roles: chain.Assistant, Kinds: chain.Thinking, Path: "reasoningContent.reasoningText.signature",
		Reason: "the model takes no signature; delete it",
	})
	return fixes
}

func isAbsent(v chain.Value) bool { return !v.Exists() }

func isEmptyList(v chain.Value) bool { return v.IsArray() && v.Empty() }

func is(word string) func(chain.Value) bool { return func(v chain.Value) bool { return v.Is(word) } }

func isNot(word string) func(chain.Value) bool {
	return func(v chain.Value) bool { return !v.Empty() && !v.Is(word) }
}
