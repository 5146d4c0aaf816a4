package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

const knownRoles = chain.System | chain.User | chain.Assistant | chain.Result

// The fixes that formats, families and servers can list in [Profile.Fixes]. The rule "fields" applies them.
var (
	emptyCalls = mw.FieldFix{
		Roles: chain.Assistant, Path: "tool_calls", When: isEmptyList,
		Reason: "the list of calls is empty; delete it",
	}
	emptyCallsAnywhere = mw.FieldFix{
		Roles: knownRoles, Path: emptyCalls.Path, When: isEmptyList, Reason: emptyCalls.Reason,
	}
	emptyResult = mw.FieldFix{
		Roles: chain.Result, Path: "content", When: chain.Value.Empty, Set: chain.Quote("-"),
		Reason: "the target refuses an empty result; make it a dash",
	}
	nullBesideCalls = mw.FieldFix{
		Roles: chain.Assistant, Path: "content", When: isAbsent, Set: chain.Value(`""`),
		If:     func(t *chain.Turn) bool { return t.Has(chain.Call) },
		Reason: "the target refuses null content beside calls; make it empty",
	}
	emptyContentList = mw.FieldFix{
		Roles: knownRoles, Path: "content", When: isEmptyList, Set: chain.Value(`""`),
		Reason: "the content is an empty list; make it an empty string",
	}
	nullName = mw.FieldFix{
		Roles: knownRoles, Path: "name", When: func(v chain.Value) bool { return v != nil && !v.Exists() },
		Reason: "the name is null; delete it",
	}
	reasoningContent = mw.FieldFix{
		Roles: knownRoles, Path: "reasoning_content",
		Reason: "the target refuses reasoning_content; delete it",
	}
	clientMembers = mw.FieldFix{
		Roles: knownRoles, Path: "provider_specific_fields|status",
		Reason: "the target refuses a client's own members; delete them",
	}
	itemFixes = []mw.FieldFix{{
		Roles: chain.Assistant, Kinds: chain.Thinking, Path: "status",
		Reason: "the target refuses a status on reasoning; delete it",
	}, {
		Roles: chain.Assistant, Kinds: chain.Thinking, Path: "summary", When: isAbsent, Set: chain.Value("[]"),
		Reason: "the reasoning has no summary; add an empty one",
	}, {
		Roles: chain.Assistant, Kinds: chain.Text, Path: "type", When: is("input_text"), Set: chain.Quote("output_text"),
		Reason: "the assistant's text is typed as input; retype it",
	}, {
		Roles: chain.Result, Path: "output", When: isAbsent, Set: chain.Value(`""`),
		If:     func(t *chain.Turn) bool { return t.Member("type").Is("function_call_output") },
		Reason: "the result has no output; make it empty",
	}}
	systemAsDeveloper = mw.FieldFix{
		Roles: chain.System, Path: "role", When: is("system"), Set: chain.Quote("developer"),
		Reason: "the target refuses the system role; make it developer",
	}
	developerAsSystem = mw.FieldFix{
		Roles: chain.System, Path: "role", When: is("developer"), Set: chain.Quote("system"),
		Reason: "a chat template may not know the developer role; make it system",
	}
	geminiRoles = []mw.FieldFix{{
		Roles: chain.Assistant, Path: "role", When: isNot("model"), Set: chain.Quote("model"),
		Reason: "the role is not one of Gemini's; make it model",
	}, {
		Roles: chain.User | chain.Result, Path: "role", When: isNot("user"), Set: chain.Quote("user"),
		If:     func(t *chain.Turn) bool { return !t.Facts().InAssistant },
		Reason: "the role is not one of Gemini's; make it user",
	}}
	reasoningSignature = mw.FieldFix{
		Roles: chain.Assistant, Kinds: chain.Thinking, Path: "reasoningContent.reasoningText.signature",
		Reason: "the model takes no signature; delete it",
	}
)

func nullContent(roles chain.Role) mw.FieldFix {
	return mw.FieldFix{
		Roles: roles, Path: "content", When: isAbsent, Set: chain.Value(`""`),
		If:     func(t *chain.Turn) bool { return !t.Has(^chain.Thinking) },
		Reason: "the content is null; make it empty",
	}
}

func isAbsent(v chain.Value) bool { return !v.Exists() }

func isEmptyList(v chain.Value) bool { return v.IsArray() && v.Empty() }

func is(word string) func(chain.Value) bool { return func(v chain.Value) bool { return v.Is(word) } }

func isNot(word string) func(chain.Value) bool {
	return func(v chain.Value) bool { return !v.Empty() && !v.Is(word) }
}
