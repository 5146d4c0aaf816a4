package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// openAIChecks is what OpenAI's own validator demands. Azure and Codex run the same validator.
var openAIChecks = need{includes: []need{{
	unless:  "claude",
	refuses: Profile{Images: Images{MediaTypes: webImages}}, prefers: largeImages,
}, {
	on:      chat | responses,
	refuses: Profile{StringArguments: true, ResultText: true, Names: mw.NameStyle{Plain: true}},
}, {
	on: chat,
	refuses: Profile{
		Replay: Replay{OutputLimit: "max_completion_tokens"},
		Fixes:  []mw.FieldFix{emptyCalls}, Images: Images{FromUserOnly: true},
		IDs: mw.IDStyle{AnyCharacter: true, MaxLength: 40, PerTurn: true},
	},
	tolerates: Profile{Fixes: []mw.FieldFix{nullContent(knownRoles)}}, // default mode drops or fills such turns instead
	waives:    noMarkers.waives,
}, {
	on: responses,
	refuses: Profile{
		StoredItems: true, NoLinkedOrphans: true, Fixes: itemFixes, IDs: mw.IDStyle{AnyCharacter: true, MaxLength: 64},
		Replay: Replay{Documents: pdfs, LinkedDocuments: true},
	},
}, {
	on: responses, models: `^(o\d|gpt-([5-9]|\d\d\b))`,
	prefers: Profile{NoUnlinkedIDs: true},
}}}

var (
	readsPDFs      = need{on: chat | responses, refuses: Profile{Replay: Replay{Documents: pdfs}}}
	noPDFsByChat   = need{on: chat, waives: readsPDFs.refuses}
	noMarkers      = need{waives: Profile{CacheMarkers: true}} // the server caches by itself
	noLinks        = need{waives: Profile{Replay: Replay{Links: webLinks}}}
	claudeInACloud = need{
		on: messages, family: "claude",
		refuses: Profile{Images: Images{MaxBytes: 5 * mebibyte, DocumentsCount: true}}, waives: noLinks.waives,
	}
	claudeOnVertex  = need{on: messages, family: "claude", refuses: Profile{Limits: Limits{Bytes: 30_000_000}}}
	geminiByChat    = need{on: chat, family: "gemini", from: version{3}, refuses: Profile{DummySignature: true}}
	cloudCode       = need{refuses: Profile{Replay: Replay{Envelope: `{"request":{}}`}}}
	strictMembers   = need{on: chat, refuses: Profile{Fixes: []mw.FieldFix{reasoningContent, clientMembers}}}
	parsesArguments = need{on: chat | responses, refuses: Profile{JSONArguments: true}}
	selfHosted      = need{on: chat | responses | ollama, prefers: Profile{
		JSONArguments: true, NoStrayCalls: true, Fixes: []mw.FieldFix{developerAsSystem, nullName, emptyCallsAnywhere},
	}}
	// converts is for a server that converts other formats to Chat Completions, and knows only their basic blocks.
	converts = need{includes: []need{
		{on: responses, prefers: Profile{PlainItems: true}},
		{on: messages, prefers: Profile{PlainBlocks: true}},
		{on: chat, prefers: Profile{NoThinkingParts: true}},
	}}
	// toolTemplates is for a server that operators start with a tool-aware chat template when they use tools,
	// even if the model's own template has no role for results.
	toolTemplates = need{waives: Profile{NoToolUse: true}}
)

// servers lists each server: how to recognize it, and what it needs whichever model it runs.
var servers = []*server{{
	name:  "anthropic",
	hosts: []string{"api.anthropic.com", "aws-external-anthropic.**.api.aws", "claude.googleapis.com"},
	api:   messagesAPI, offers: messages | chat, family: "claude", makes: `^claude`,
	needs: []need{
		{refuses: Profile{Limits: Limits{Bytes: 32_000_000, Images: 600}}},
		// These models have a window of 200,000 tokens, and Anthropic allows them fewer images.
		{family: "claude", before: version{4, 6}, refuses: Profile{Limits: Limits{Images: 100}}},
	},
}, {
	name: "anthropic-vertex", hosts: []string{"*aiplatform.**.googleapis.com"}, only: messages,
	api: messagesAPI, family: "claude", needs: []need{claudeInACloud, claudeOnVertex},
}, {
	name: "claude-cli", api: messagesAPI, family: "claude",
}, {
	name: "openai", hosts: []string{"api.openai.com"}, upstreamName: "openai",
	api: responsesAPI, offers: responses | chat, makes: `^(gpt-\d|o\d|chatgpt)`, makesAPI: chatAPI,
	needs: []need{openAIChecks},
}, {
	name: "openai-codex", hosts: []string{"chatgpt.com"},
	api: codexAPI, impliedBy: []string{codexAPI, "openai-chatgpt-responses"},
	needs: []need{openAIChecks, {
		on: responses,
		refuses: Profile{
			Fixes: []mw.FieldFix{systemAsDeveloper}, BareAbort: true,
			Replay: Replay{
				Members: []Member{{"store", "false"}, {"stream", "true"}, {"instructions", `""`}}, NoOutputLimit: true,
			},
		},
		prefers: Profile{NoItemIDs: true},
	}},
}, {
	name: "azure-openai", aliases: []string{"azure", "azure-openai-responses"}, upstreamName: "azure-openai",
	hosts: []string{
		"openai.azure.com", "openai.azure.us", "openai.azure.cn",
		"cognitiveservices.azure.com", "cognitiveservices.azure.us", "cognitiveservices.azure.cn",
	},
	api: responsesAPI, impliedBy: []string{"azure-openai-responses"}, needs: []need{openAIChecks, noPDFsByChat},
}, {
	name: "azure-ai", hosts: []string{"services.ai.azure.com", "services.ai.azure.us"}, gateway: true,
	needs: []need{{family: "gpt", includes: []need{openAIChecks, noPDFsByChat}}},
}, {
	name: "google", hosts: []string{"generativelanguage.googleapis.com"}, upstreamName: "google-ai-studio",
	api: geminiAPI, offers: gemini | interactions | chat, needs: []need{geminiByChat},
}, {
	name: "google-vertex", hosts: []string{"*aiplatform.**.googleapis.com"}, upstreamName: "google-vertex-ai",
	api: geminiAPI,
	needs: []need{
		claudeInACloud, claudeOnVertex, geminiByChat,
		{on: gemini, family: "gemini", before: version{3}, prefers: Profile{NoCallIDs: true}},
	},
}, {
	name: "google-gemini-cli", hosts: []string{"*cloudcode-pa.**.googleapis.com"},
	api: geminiAPI, needs: []need{cloudCode},
}, {
	name: "google-antigravity", hosts: []string{"*cloudcode-pa.**.sandbox.googleapis.com"},
	api: geminiAPI, needs: []need{cloudCode},
}, {
	name: "amazon-bedrock", aliases: []string{"bedrock"}, upstreamName: "aws-bedrock",
	hosts: []string{"bedrock-*.**.amazonaws.com", "bedrock-*.**.amazonaws.com.cn", "bedrock-*.**.api.aws"},
	api:   converseAPI,
	needs: []need{
		claudeInACloud,
		{on: messages, family: "claude", refuses: Profile{Limits: Limits{Bytes: 20_000_000}}},
		{on: messages, refuses: Profile{
			Replay: Replay{CloudMembers: []Member{{"anthropic_version", `"bedrock-2023-05-31"`}}, NotInCloud: "model|stream"},
		}},
	},
}, {
	name: "cloudflare-ai-gateway", hosts: []string{"gateway.ai.cloudflare.com"}, api: messagesAPI, gateway: true,
	upstreamSegment: 4, // /v1/ACCOUNT/GATEWAY/UPSTREAM/...
}, {
	name: "openrouter", hosts: []string{"openrouter.ai"}, gateway: true,
	needs: []need{
		{refuses: Profile{KeepSigned: true}},
		readsPDFs, // OpenRouter extracts the text for a model that cannot read PDFs
		{on: chat, family: "claude", refuses: Profile{
			SignedThinking: true, JSONArguments: true, IDs: wordIDs, Prefill: mw.PrefillPolicy{Strip: reasoningOn},
		}},
		{on: chat, family: "claude", from: version{4, 6}, refuses: noPrefill},
		{on: chat, family: "gemini", refuses: Profile{
			Base64Signatures: true,
			SignaturePaths:   []string{"thoughtSignature", "thought_signature", "extra_content.google.thought_signature"},
		}},
		{on: chat, family: "gemini", from: version{3}, refuses: Profile{DummySignature: true, DummyInDetails: true}},
	},
}, {
	name: "mistral", hosts: []string{"mistral.ai"}, upstreamName: "mistral",
	family: "mistral", makes: `^(` + mistralNames + `)-`,
	needs: []need{strictMembers, noMarkers, {on: chat, refuses: Profile{
		Empty: mw.Emptiness{Roles: chain.Assistant, ReasoningOnly: true}, Names: plainNames, IDs: uniqueIDsPerTurn,
		NoSystemAfter: chain.Assistant | chain.Result,
		Prefill:       mw.PrefillPolicy{Refuse: func(last *chain.Turn) bool { return !last.Member("prefix").Is("true") }},
	}}},
}, {
	name: "deepseek", hosts: []string{"api.deepseek.com"}, upstreamName: "deepseek",
	family: "deepseek", makes: `^deepseek-`,
	needs: []need{
		{on: chat, refuses: Profile{Fixes: []mw.FieldFix{emptyCalls}, ReasoningContent: thinksWithTools}},
		{models: `^deepseek-chat$`, waives: Profile{ReasoningContent: thinksWithTools}},
	},
}, {
	name: "moonshot", aliases: []string{"kimi", "kimi-coding", "moonshotai"},
	hosts:  []string{"api.moonshot.ai", "api.moonshot.cn", "api.kimi.com"},
	family: "kimi", makes: `^kimi-`,
	needs: []need{noLinks, {on: chat, refuses: Profile{
		NoEmptyText: true, Empty: mw.Emptiness{Roles: chain.Assistant | chain.System, ReasoningOnly: true},
		ReasoningContent: thinkingNotDisabled, IDs: uniqueIDs,
	}}},
}, {
	name: "xiaomi", hosts: []string{"xiaomimimo.com"}, family: "mimo",
}, {
	name: "minimax", aliases: []string{"minimax-cn", "minimax-portal", "minimax-portal-cn"},
	hosts: []string{"api.minimax.io", "api.minimaxi.com"}, api: messagesAPI, family: "minimax",
}, {
	name: "groq", hosts: []string{"api.groq.com"}, upstreamName: "groq", needs: []need{strictMembers},
}, {
	name: "cerebras", hosts: []string{"api.cerebras.ai"}, upstreamName: "cerebras",
	needs: []need{{on: chat, refuses: Profile{Fixes: []mw.FieldFix{reasoningContent}}}},
}, {
	name: "xai", hosts: []string{"api.x.ai"}, family: "grok",
}, {
	name: "zai", aliases: []string{"z.ai", "zhipu"}, hosts: []string{"api.z.ai", "open.bigmodel.cn"}, family: "glm",
	// The coding plan keeps earlier reasoning by default, and elsewhere the server discards it itself.
	needs: []need{{waives: Profile{NoEarlierReasoning: true}}},
}, {
	name: "dashscope", aliases: []string{"alibaba", "modelstudio"},
	hosts: []string{"dashscope*.**.aliyuncs.com", "maas.aliyuncs.com"},
	needs: []need{parsesArguments, {on: chat, refuses: Profile{Fixes: []mw.FieldFix{emptyCalls}}}},
}, {
	name: "github-copilot", hosts: []string{"githubcopilot.com", "copilot-api.**.ghe.com"}, gateway: true,
	needs: []need{noPDFsByChat, {refuses: Profile{Attempts: 4}}}, // a refusal may use up a premium request
}, {
	name: "ollama", hosts: []string{"ollama.com"}, port: "11434", impliedBy: []string{ollamaAPI},
	templates: likely, needs: []need{
		converts, parsesArguments, selfHosted, noLinks,
		{on: chat, prefers: Profile{StringContent: chain.System}}, // Ollama turns each part into a message of its own
	},
}, {
	name: "llama.cpp", aliases: []string{"llamacpp", "llama-cpp", "llama-server"}, port: "8080", templates: likely,
	needs: []need{
		converts, selfHosted, {prefers: Profile{OneLastReply: true, NoLoneReply: true}},
		{on: responses, prefers: Profile{NoEncryptedOnly: true}},
		// llama.cpp would move the user's text ahead of the results that share its message.
		{on: messages, prefers: Profile{ResultsAlone: true}, waives: Profile{WithResults: chain.User}},
	},
}, {
	name: "vllm", port: "8000", templates: surely, needs: []need{parsesArguments, selfHosted, toolTemplates},
}, {
	name: "sglang", port: "30000", templates: surely, needs: []need{selfHosted, toolTemplates},
}, {
	name: "lmstudio", port: "1234", templates: likely, needs: []need{converts, selfHosted, noLinks},
}, {
	name: localProvider, gateway: true, templates: likely, needs: []need{selfHosted},
}}
