package catalog

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
)

// The conditions here read the settings of one request.

func hasToolConfig(tr *chain.Transcript) bool { return !tr.Member("toolConfig.tools").Empty() }

// ThinkingEnabled reports whether a request asks for thinking with a fixed budget.
func ThinkingEnabled(tr *chain.Transcript) bool { return thinkingMode(tr).Is("enabled") }

const converseThinking = "additionalModelRequestFields.thinking"

func thinkingMode(tr *chain.Transcript) chain.Value {
	if mode := tr.Member("thinking.type"); mode != nil {
		return mode
	}
	return tr.Member(converseThinking + ".type")
}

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

// UsesCoordinates reports whether a request has a provider's computer or browser
// tool. Its screenshots are maps: a smaller one moves every click.
func UsesCoordinates(tr *chain.Transcript) bool {
	for _, path := range [...]string{"tools", "request.tools", "additionalModelRequestFields.tools"} {
		for tool := range tr.Object().Elements(path) {
			kind := tool.Member("type").Bytes()
			if bytes.HasPrefix(kind, []byte("computer")) || bytes.HasPrefix(kind, []byte("browser")) || tool.Member("computerUse|computer_use").Exists() {
				return true
			}
		}
	}
	return false
}
