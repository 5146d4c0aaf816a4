package provider

import "github.com/turnwash/turnwash/chain"

// The conditions here are about one transcript, where traits are about its target.

func afterSwitch(tr *chain.Transcript) bool { return tr.Hints().OtherModel > 0 }

func afterCompaction(tr *chain.Transcript) bool {
	return tr.IsSession() || tr.Hints().BeforeCompaction > 0
}

func byOtherModel(t *chain.Turn) bool { return t.Facts().OtherModel }

// holds leaves a rule out of the requests that have nothing for it.
func holds(roles chain.Role, kinds chain.Kind) func(*chain.Transcript) bool {
	return func(tr *chain.Transcript) bool { return tr.MayHold(roles, kinds) }
}

func unstored(tr *chain.Transcript) bool { return tr.Member("store").Is("false") }

func noToolConfig(tr *chain.Transcript) bool { return tr.Member("toolConfig.tools").Empty() }

const converseThinking = "additionalModelRequestFields.thinking"

func thinkingMode(tr *chain.Transcript) chain.Value {
	if mode := tr.Member("thinking.type"); mode != nil {
		return mode
	}
	return tr.Member(converseThinking + ".type")
}

func thinkingEnabled(tr *chain.Transcript) bool { return thinkingMode(tr).Is("enabled") }

func thinkingNotDisabled(tr *chain.Transcript) bool { return !thinkingMode(tr).Is("disabled") }

func thinkingOn(tr *chain.Transcript) bool {
	return thinkingMode(tr).Exists() && thinkingNotDisabled(tr)
}

func thinksWithTools(tr *chain.Transcript) bool {
	return thinkingNotDisabled(tr) && !tr.Member("tools").Empty()
}

// reasoningOn reads OpenRouter's two switches.
func reasoningOn(tr *chain.Transcript) bool {
	off := func(v chain.Value) bool { return v.Blank() || v.Is("false") || v.Is("off") || v.Is("none") }
	for _, path := range [...]string{"reasoning.effort", "reasoning.enabled"} {
		if v := tr.Member(path); v.Exists() && off(v) {
			return !off(tr.Member("reasoning_effort"))
		}
	}
	return !off(tr.Member("reasoning")) || !off(tr.Member("reasoning_effort"))
}

func isReference(b *chain.Block) bool {
	kind := b.Member("type")
	return kind.Is("item_reference") || !kind.Exists() && b.Member("id").Exists() && !b.Member("role").Exists()
}

func isOnlyAnID(b *chain.Block) bool { return b.Signature().Blank() && !b.Member("id").Empty() }

func hasEmptyText(b *chain.Block) bool { return b.Text().IsString() && b.Text().Empty() }
