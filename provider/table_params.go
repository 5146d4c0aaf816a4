package provider

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/responses"
)

// The methods here give the rows of the table their parameters. A zero value
// means that the target does not get the rule.

func (t *traits) pairing() mw.Pairing {
	return mw.Pairing{
		StandIn: pick(t.responses, t.texts.Aborted, t.texts.MissingResult),
		Filler:  t.texts.Continue, Labels: t.texts.toolLabels(), DropOrphans: t.dropOrphans,
	}
}

func (t *traits) requestPairing() mw.Pairing {
	p := t.pairing()
	if t.anthropic || t.converse || t.gemini {
		p.Neighbours = pick(t.gemini && t.minimal, chain.Call, chain.AnyKind)
	}
	p.Anywhere = t.responses && t.minimal
	if t.gemini {
		p.ByName, p.OptionalIDs = true, !t.claude
		p.InOrder, p.TextFirst = !t.minimal || t.claude, t.minimal
	}
	return p
}

var (
	nineIDs     = mw.IDStyle{MinLength: 9, MaxLength: 9}
	claudeIDs   = mw.IDStyle{Punctuation: "_-", MinLength: 1}
	storedPairs = mw.IDStyle{Punctuation: "_-", MaxLength: 64, Prefix: "call_", ItemPrefix: "fc_"}
)

// ids is the style that requests and sessions have in common.
func (t *traits) ids() (style mw.IDStyle) {
	switch {
	case t.mistral && !t.minimal && t.knownAPI():
		return nineIDs
	case t.converse:
		style = mw.IDStyle{Punctuation: pick(t.claude || t.modelHas("arn:") && !t.minimal, "_-", "_-.:"), MaxLength: 64, Server: true}
	case t.anthropic && (t.claude || !t.minimal), t.antigravityClaude() && t.minimal, t.openRouterClaude():
		style = claudeIDs
	case t.gemini && !t.minimal:
		style = mw.IDStyle{MinLength: 1}
	case t.responses:
		style = mw.IDStyle{AnyCharacter: true, MaxLength: pick(t.openAI || !t.minimal, 64, 0)}
	case t.chat && t.openAI:
		style = mw.IDStyle{AnyCharacter: true, MaxLength: 40, PerTurn: true}
	case t.chat && (t.from("moonshot", "mistral") || t.kimi && !t.minimal), t.anthropic:
		style = mw.IDStyle{AnyCharacter: true}
	default:
		return style
	}
	style.Numbered = t.kimi
	style.PerTurn = style.PerTurn || t.minimal && (t.anthropic || t.converse || t.from("mistral"))
	return style
}

func (t *traits) requestIDs() mw.IDStyle {
	if t.refusesCallIDs() {
		return mw.IDStyle{}
	}
	style := t.ids()
	style.Optional = t.gemini && !t.claude && !t.minimal
	return style
}

func (t *traits) sessionIDs() mw.IDStyle {
	if t.responses && !t.mistral {
		style := storedPairs
		style.Numbered = t.kimi
		return style
	}
	return t.ids()
}

func (t *traits) refusesCallIDs() bool { return t.gemini && t.from("google-vertex") && !t.claude }

func (t *traits) nameStyle() mw.NameStyle {
	switch {
	case t.claudeMessages():
		return mw.NameStyle{MaxLength: 200}
	case t.converse, t.chat && t.from("mistral"):
		return mw.NameStyle{Plain: true, MaxLength: 64}
	default:
		return mw.NameStyle{Plain: t.openAI, Results: t.gemini}
	}
}

// parsesArguments reports whether the server is known to parse a call's arguments.
func (t *traits) parsesArguments() bool { return t.from("ollama", "vllm") || t.openRouterClaude() }

func (t *traits) argumentForm() mw.ArgumentForm {
	switch {
	case t.gemini:
		return mw.OptionalObjectArguments
	case t.anthropic, t.converse:
		return mw.ObjectArguments
	case t.parsesArguments(), !t.minimal && (t.selfHosted || t.claude || t.modelHas("qwen")):
		return mw.JSONStringArguments
	default:
		return mw.StringArguments
	}
}

func (t *traits) emptiness() mw.Emptiness {
	const spoken = chain.User | chain.Assistant
	switch {
	case t.converse, t.anthropic && (t.claude || !t.minimal):
		return mw.Emptiness{Roles: spoken | chain.Result, LastAllowed: t.anthropic && t.minimal}
	case t.gemini, t.responses && !t.minimal:
		return mw.Emptiness{Roles: spoken}
	case t.chat && !t.minimal:
		return mw.Emptiness{Roles: spoken | chain.System, ReasoningOnly: true}
	case t.chat && t.from("mistral", "moonshot"):
		return mw.Emptiness{Roles: pick(t.kimi, chain.Assistant|chain.System, chain.Assistant), ReasoningOnly: true}
	default:
		return mw.Emptiness{}
	}
}

func (t *traits) sessionEmptiness() mw.Emptiness {
	if t.responses || !t.knownAPI() {
		return mw.Emptiness{Roles: pick(t.minimal, 0, chain.User)}
	}
	return t.emptiness()
}

// lateSystemAfter returns the roles that a system message may not follow.
func (t *traits) lateSystemAfter() chain.Role {
	switch {
	case t.oneSystem(), t.claudeMessages() && !t.takesSystemMessages():
		return chain.AnyRole &^ chain.System
	case t.chat && t.from("mistral"):
		return chain.Assistant | chain.Result
	default:
		return 0
	}
}

func (t *traits) prefillPolicy() mw.PrefillPolicy {
	policy := mw.PrefillPolicy{Continue: t.texts.Continue, Trim: t.claudeChecks(), EmptyAllowed: t.anthropic}
	switch {
	case t.anthropic:
		policy.Strip = thinkingOn
	case t.openRouterClaude():
		policy.Strip = reasoningOn
	case t.chat:
		policy.Refuse = func(last *chain.Turn) bool { return !last.Member("prefix").Is("true") }
	case t.converse:
		policy.Refuse = func(last *chain.Turn) bool { return thinkingOn(last.Transcript()) }
	}
	if t.gemini || t.claude && t.claudeVersion >= 46 {
		policy.Refuse = func(*chain.Turn) bool { return true }
	}
	return policy
}

func (t *traits) foreignReasoning(foreign func(*chain.Turn) bool) chain.Middleware {
	return pick(t.responses, responses.ForeignReasoning, mw.ForeignReasoning)(foreign)
}

func (t *traits) unusableReasoning() chain.Middleware {
	if t.converse {
		return mw.DropBlocks(chain.Thinking, nil, "the model takes no reasoning back; drop it")
	}
	return responses.DropReasoning(func(b *chain.Block) bool { return !b.Member("content").Empty() },
		"the reasoning has content, so another provider made it; drop it")
}

func (t *traits) itemIDPolicy() responses.IDPolicy {
	policy := responses.IDPolicy{Malformed: true, All: t.codex && !t.minimal}
	if !t.minimal && openAIReasoning.MatchString(t.model) {
		policy.Unlinked = func(tr *chain.Transcript) bool { return !tr.Stateful() && !unstored(tr) }
	}
	return policy
}
