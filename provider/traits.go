package provider

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// traits are what the table asks about a target, and the settings it is built with.
type traits struct {
	settings
	provider, model string
	reasoning       bool

	anthropic, chat, responses, gemini, converse bool // the format

	claude        bool
	claudeVersion version
	geminiVersion version // zero for other models
	mistral, kimi bool
	openAI, codex bool // OpenAI's own servers check the request
	selfHosted    bool
}

// A version is ten times the major number plus the minor one.
type version int

// newest is assumed of a model whose id shows no version.
const newest version = 999

const mistralFamilies = "mistral|mixtral|codestral|pixtral|devstral|ministral|magistral|voxtral"

var (
	claudeID        = regexp.MustCompile(`claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?:\D|$))?`)
	geminiID        = regexp.MustCompile(`gemini-(\d)(?:\.(\d))?`)
	mistralID       = regexp.MustCompile(mistralFamilies)
	gemma3ID        = regexp.MustCompile(`gemma[-_]?3`)
	qwenID          = regexp.MustCompile(`qwen[-_]?(3\.[5-9]|[4-9])`)
	openAIReasoning = regexp.MustCompile(`^(o\d|gpt-[5-9])`)
)

func newTraits(t Target, s settings) *traits {
	api, model := t.resolvedAPI(), strings.ToLower(t.Model)
	f := api.format()
	p := &traits{
		settings: s, provider: canonicalProvider(t.Provider), model: model, reasoning: t.Reasoning,
		anthropic: f == AnthropicMessages, chat: f == ChatCompletions, responses: f == Responses,
		gemini: f == Gemini, converse: f == Converse,
		claudeVersion: versionOf(claudeID, model, newest), geminiVersion: versionOf(geminiID, model, 0),
	}
	p.claude = p.modelHas("claude") || p.from("anthropic", "anthropic-vertex", "claude-cli")
	p.mistral = mistralID.MatchString(model) || p.from("mistral")
	p.kimi = p.modelHas("kimi") || p.from("moonshot")
	p.codex = p.responses && (p.from("openai-codex") || api == CodexResponses || api == "openai-chatgpt-responses")
	p.openAI = p.codex || p.from("openai", "azure-openai") || api == "azure-openai-responses"
	p.selfHosted = isSelfHosted(p.provider)
	return p
}

func versionOf(id *regexp.Regexp, model string, unknown version) version {
	match := id.FindStringSubmatch(model)
	if match == nil {
		return unknown
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version(10*major + minor)
}

func (t *traits) from(providers ...string) bool { return slices.Contains(providers, t.provider) }

func (t *traits) modelHas(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(t.model, word) })
}

// knownAPI is false for row P9 of the matrix, which gets the global rules only.
func (t *traits) knownAPI() bool {
	return t.anthropic || t.chat || t.responses || t.gemini || t.converse
}

// claudeChecks reports whether Claude's own validator sees the request as it is.
func (t *traits) claudeChecks() bool { return t.claude && (t.anthropic || t.converse) }

func (t *traits) claudeMessages() bool { return t.claude && t.anthropic }

func (t *traits) antigravityClaude() bool { return t.claude && t.gemini }

func (t *traits) openRouterClaude() bool { return t.claude && t.chat && t.from("openrouter") }

func (t *traits) openRouterGemini() bool {
	return t.chat && t.from("openrouter") && t.modelHas("gemini")
}

// signsThinking reports whether thinking must carry a signature.
func (t *traits) signsThinking() bool {
	return t.claudeChecks() || t.antigravityClaude() || t.anthropic && (t.from("minimax") || t.modelHas("minimax"))
}

// needsAllReasoning reports whether a Chat Completions target wants the reasoning
// of earlier turns back.
func (t *traits) needsAllReasoning() bool {
	return t.reasoning || t.kimi || t.from("deepseek", "xiaomi") || t.modelHas("deepseek", "mimo")
}

// strictChat reports whether a Chat Completions server refuses members it does not know.
func (t *traits) strictChat() bool { return t.chat && t.from("mistral", "groq", "cerebras") }

// alternates reports whether a chat template wants the roles to take turns.
func (t *traits) alternates() bool { return t.chat && t.selfHosted && gemma3ID.MatchString(t.model) }

// oneSystem reports whether a chat template takes a system message only at the start.
func (t *traits) oneSystem() bool {
	return t.alternates() || t.chat && t.selfHosted && qwenID.MatchString(t.model)
}

// ownTemplate reports whether the server applies the model's template as it is.
func (t *traits) ownTemplate() bool { return t.from("vllm", "sglang") }

// takesSystemMessages reports whether Claude takes them inside the history.
func (t *traits) takesSystemMessages() bool {
	return t.claudeVersion >= 48 && !t.modelHas("sonnet-5")
}

// converseFamily reports whether the target is Converse and the model has one of the names.
func (t *traits) converseFamily(names ...string) bool { return t.converse && t.modelHas(names...) }
