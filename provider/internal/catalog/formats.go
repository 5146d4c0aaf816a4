package catalog

import (
	"github.com/turnwash/turnwash/chain"
	anthropiccodec "github.com/turnwash/turnwash/codec/anthropic"
	chatcodec "github.com/turnwash/turnwash/codec/chat"
	conversecodec "github.com/turnwash/turnwash/codec/converse"
	geminicodec "github.com/turnwash/turnwash/codec/gemini"
	interactionscodec "github.com/turnwash/turnwash/codec/interactions"
	ollamacodec "github.com/turnwash/turnwash/codec/ollama"
	responsescodec "github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/mw"
)

const (
	messages formats = 1 << iota
	chat
	responses
	gemini
	converse
	ollama
	interactions
	anyFormat = ^formats(0)
)

// The names of the APIs that servers.go refers to.
const (
	messagesAPI  = "anthropic-messages"
	chatAPI      = "openai-completions"
	responsesAPI = "openai-responses"
	codexAPI     = "openai-codex-responses"
	geminiAPI    = "google-generative-ai"
	ollamaAPI    = "ollama-chat"
	converseAPI  = "bedrock-converse-stream"
)

const (
	mebibyte = 1 << 20
	speakers = chain.User | chain.Assistant
)

var (
	webImages    = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}
	geminiImages = Images{MediaTypes: []string{
		"image/png", "image/jpeg", "image/webp", "image/gif", "image/heic", "image/heif", "image/avif",
	}}
	interactionImages = Images{MediaTypes: []string{
		"image/png", "image/jpeg", "image/webp", "image/gif", "image/heic", "image/heif", "image/bmp", "image/tiff",
	}}
	// largeImages is for providers that once stated this limit on an image, and now state none.
	largeImages = Profile{Images: Images{MaxBytes: 20 * mebibyte}}

	pdfs        = []string{"application/pdf"}
	geminiFiles = []string{"application/pdf", "text/plain", "audio/", "video/"}
	secureLinks = []string{"https://"}
	webLinks    = []string{"https://", "http://"}

	uniqueIDs        = mw.IDStyle{AnyCharacter: true}
	uniqueIDsPerTurn = mw.IDStyle{AnyCharacter: true, PerTurn: true}
	wordIDs          = mw.IDStyle{Punctuation: "_-", MinLength: 1}
	storedPairs      = mw.IDStyle{Punctuation: "_-", MaxLength: 64, Prefix: "call_", ItemPrefix: "fc_"}
	plainNames       = mw.NameStyle{Plain: true, MaxLength: 64}
)

// everyTarget applies to all targets, including a session whose API is unknown.
var everyTarget = []need{{prefers: Profile{
	NoBlankText: true, Empty: mw.Emptiness{Roles: chain.User},
	Images: Images{MaxBytes: 5 * mebibyte, ExactLabel: true, StandardBase64: true},
}}, {
	models: `image|banana`, prefers: Profile{Images: Images{Unscaled: true}}, // such a model edits what it is given
}}

// everyFormat applies to all targets whose API is known.
var everyFormat = []need{{
	refuses: Profile{Paired: true, NeedsRoles: true},
	prefers: Profile{Images: Images{MediaTypes: webImages}},
}}

// joinedReplies describes a server that treats adjacent assistant turns as one. A chat template does not do
// that.
var joinedReplies = Profile{Pairing: mw.Pairing{Neighbours: chain.AnyKind}}

// Bedrock has one path, /invoke, for the models of every vendor, so the model decides the format. An ARN
// may hide the model, and is taken for Claude.
const (
	invokedClaude = `claude|anthropic\.|^arn:`
	invokedGPT    = `gpt-oss`
)

// Formats has every wire format.
var Formats = []*Format{{
	bit: messages, Names: []string{messagesAPI}, Parse: anthropiccodec.Parse,
	Tools: ToolForm{"tools", "[%s]", `{%s,"input_schema":%s}`},
	Choice: ChoiceForm{
		"tool_choice", `{"type":"auto"}`, `{"type":"any"}`, `{"type":"none"}`, `{"type":"tool","name":%s}`,
	},
	OutputLimit: "max_tokens", Prompt: "system", Streams: true,
	BlockExtras:   []string{"cache_control", "citations", "title", "context"},
	MessageExtras: []string{"cache_control"}, FailureMark: "is_error",
	Strict: strictMessages, signers: converse,
	Endpoints: []Endpoint{
		{Suffix: "/messages", Outside: "/threads/"},
		{Suffix: "/messages/count_tokens"},
		{Suffix: BatchSuffix},
		{Suffix: "/invoke", ModelAfter: "/model/", Models: invokedClaude, Outside: "gpt-oss"},
		{Suffix: "/invoke-with-response-stream", ModelAfter: "/model/", Models: invokedClaude, Outside: "gpt-oss"},
		{Suffix: "/count-tokens:rawPredict", Within: "/publishers/anthropic/"},
		{Suffix: ":rawPredict", Within: "/publishers/anthropic/", ModelAfter: "/models/"},
		{Suffix: ":streamRawPredict", Within: "/publishers/anthropic/", ModelAfter: "/models/"},
	},
	History: "messages",
	Marks: []string{
		"anthropic_version", "tools[].input_schema", "messages[].content[].type=tool_use",
		"messages[].content[].type=tool_result", "messages[].content[].source.media_type",
	},
	Hints: []string{
		"system", "messages[].content[].source|signature|citations|tool_use_id",
		"messages[].content[].type=redacted_thinking",
	},
	needs: []need{{
		refuses: Profile{
			ObjectArguments: true, ResultText: true, ServerTools: true, Fallbacks: true, CacheMarkers: true,
			IDs: uniqueIDsPerTurn, PromptMember: "system",
			Pairing: mw.Pairing{Neighbours: chain.AnyKind}, Prefill: mw.PrefillPolicy{EmptyAllowed: true},
			Replay: Replay{
				ModelInBody: true, Members: []Member{{"max_tokens", "4096"}},
				CloudMembers: []Member{{"anthropic_version", `"vertex-2023-10-16"`}},
			},
		},
		prefers: Profile{
			Empty: mw.Emptiness{Roles: speakers | chain.Result}, IDs: wordIDs, Prefill: mw.PrefillPolicy{Strip: thinkingOn},
			MergeUsers: true, WithResults: chain.Result | chain.User,
		},
		tolerates: Profile{Empty: mw.Emptiness{LastAllowed: true}},
	}, {
		templated: true, waives: joinedReplies,
	}},
}, {
	bit: chat, Names: []string{chatAPI, "ollama", "mistral-conversations"}, Parse: chatcodec.Parse,
	Tools:       chatTools,
	Choice:      ChoiceForm{"tool_choice", `"auto"`, `"required"`, `"none"`, `{"type":"function","function":{"name":%s}}`},
	OutputLimit: "max_completion_tokens|max_tokens", Streams: true,
	BlockExtras: []string{"cache_control"}, MessageExtras: []string{"cache_control", "name"},
	ImageDetail: "image_url.detail",
	Strict:      strictChat,
	Endpoints: []Endpoint{
		{Suffix: "/chat/completions", ModelAfter: "/deployments/"},
		{Suffix: "/agents/completions"},
		{Suffix: "/invoke", ModelAfter: "/model/", Models: invokedGPT},
		{Suffix: "/invoke-with-response-stream", ModelAfter: "/model/", Models: invokedGPT},
		{Suffix: ":rawPredict", Within: "/publishers/mistralai/", ModelAfter: "/models/"},
		{Suffix: ":streamRawPredict", Within: "/publishers/mistralai/", ModelAfter: "/models/"},
	},
	History: "messages",
	Marks: []string{
		"max_completion_tokens", "tools[].function",
		"messages[].tool_calls", "messages[].tool_call_id", "messages[].content[].type=image_url",
	},
	Hints: []string{"messages[].reasoning_content|reasoning|function_call", "messages[].content[].file|input_audio"},
	needs: []need{{
		refuses: Profile{
			NamedCalls: true, CacheMarkers: true,
			Replay: Replay{
				ModelInBody: true, OutputLimit: "max_tokens", PortableIDs: true, UserImages: true, Links: webLinks,
			},
		},
		prefers: Profile{
			Fixes: []mw.FieldFix{nullContent(chain.Result)}, StringArguments: true, ResultText: true,
			NoEarlierReasoning: true, Empty: mw.Emptiness{Roles: speakers | chain.System, ReasoningOnly: true},
		},
	}},
}, {
	bit: responses, Names: []string{responsesAPI, codexAPI, "openai-chatgpt-responses", "azure-openai-responses"},
	Parse:       responsescodec.Parse,
	Tools:       ToolForm{"tools", "[%s]", `{"type":"function",%s,"parameters":%s,"strict":false}`},
	Choice:      ChoiceForm{"tool_choice", `"auto"`, `"required"`, `"none"`, `{"type":"function","name":%s}`},
	OutputLimit: "max_output_tokens", Prompt: "instructions", Streams: true, BlockExtras: []string{"annotations"},
	Strict: strictResponses, ImageDetail: "detail",
	Endpoints: []Endpoint{{Suffix: "/responses"}, {Suffix: "/responses/compact"}, {Suffix: "/responses/input_tokens"}},
	History:   "input", Usual: true,
	Marks: []string{
		"input[].type=function_call_output", "input[].type=reasoning", "input[].encrypted_content",
		"input[].content[].type=input_text", "input[].content[].type=output_text", "input[].content[].type=input_image",
	},
	Hints: []string{"input[].call_id", "input[].content[].type=input_file"},
	needs: []need{{
		refuses: Profile{
			LinkedItems: true, OwnSignatures: true, ResultText: true,
			IDs: uniqueIDs, StoredIDs: storedPairs, PromptMember: "instructions",
			Pairing: mw.Pairing{OthersBetween: true}, Replay: Replay{ModelInBody: true, Links: webLinks},
		},
		prefers: Profile{
			StringArguments: true, NoOrphanReasoning: true, Empty: mw.Emptiness{Roles: speakers},
			IDs: mw.IDStyle{AnyCharacter: true, MaxLength: 64},
		},
		tolerates: Profile{Pairing: mw.Pairing{Anywhere: true}},
	}},
}, {
	bit: gemini, Names: []string{geminiAPI, "google-vertex", "google-gemini-cli", "google-antigravity"},
	Parse:       geminicodec.Parse,
	Tools:       ToolForm{"tools", `[{"functionDeclarations":[%s]}]`, `{%s,"parametersJsonSchema":%s}`},
	OutputLimit: "generationConfig|generation_config.maxOutputTokens|max_output_tokens",
	Choice: ChoiceForm{
		"toolConfig|tool_config.functionCallingConfig|function_calling_config",
		`{"mode":"AUTO"}`, `{"mode":"ANY"}`, `{"mode":"NONE"}`, `{"mode":"ANY","allowedFunctionNames":[%s]}`,
	},
	Prompt: "systemInstruction|system_instruction", OptionalIDs: true,
	BlockExtras: []string{"videoMetadata", "video_metadata"},
	Strict:      strictGemini, FailureMark: "functionResponse.response.error",
	ImageDetail: "mediaResolution|media_resolution",
	Endpoints: []Endpoint{
		{Suffix: ":generateContent", ModelAfter: "/models/"},
		{Suffix: ":streamGenerateContent", ModelAfter: "/models/"},
		{Suffix: ":countTokens", ModelAfter: "/models/"},
	},
	History: "contents", Usual: true, Marks: []string{"contents[].parts"}, Foreign: []string{"contents[].content"},
	needs: []need{{
		refuses: Profile{
			Base64Signatures: true, Fixes: geminiRoles, ObjectArguments: true, OptionalArguments: true, ResultObjects: true,
			Empty: mw.Emptiness{Roles: speakers}, Names: mw.NameStyle{Results: true}, Images: geminiImages,
			Pairing:         mw.Pairing{Neighbours: chain.Call, ByName: true, OptionalIDs: true},
			UserBeforeCalls: true, WithResults: chain.Result,
			Replay: Replay{UserImages: true, PlainResults: true, Documents: geminiFiles},
		},
		prefers: Profile{
			Pairing: mw.Pairing{Neighbours: chain.AnyKind, InOrder: true}, IDs: mw.IDStyle{MinLength: 1},
			UserFirst: true, MergeReplies: true, ResultsAlone: true, Images: largeImages.Images,
		},
		tolerates: Profile{Pairing: mw.Pairing{TextFirst: true}},
		waives:    Profile{Images: Images{StandardBase64: true}},
	}},
}, {
	bit: interactions, Names: []string{"google-interactions"}, Parse: interactionscodec.Parse,
	Tools: ToolForm{"tools", "[%s]", `{"type":"function",%s,"parameters":%s}`},
	Choice: ChoiceForm{
		"generation_config.tool_choice", `"auto"`, `"any"`, `"none"`, `{"allowed_tools":{"mode":"any","tools":[%s]}}`,
	},
	OutputLimit: "generation_config.max_output_tokens", Prompt: "system_instruction", Streams: true,
	BlockExtras: []string{"annotations"}, FailureMark: "is_error", ImageDetail: "resolution",
	Strict: Strict{DummySignature: true, Members: mw.Members{Blocks: map[string]string{
		"user_input":      "type content",
		"model_output":    "type content",
		"text":            "type text",
		"image":           "type data uri mime_type resolution",
		"thought":         "type signature summary",
		"function_call":   "type id name arguments signature",
		"function_result": "type call_id name result is_error",
	}}},
	signers:   gemini,
	Endpoints: []Endpoint{{Suffix: "/interactions"}, {Suffix: "/interactions:createPerUserQuota"}},
	History:   "input",
	Marks: []string{
		"previous_interaction_id", "system_instruction", "generation_config",
		"input[].type=user_input", "input[].type=model_output", "input[].type=thought", "input[].type=function_result",
	},
	Hints: []string{"input[].text|mime_type|uri", "input.text|mime_type|uri"},
	needs: []need{{
		refuses: Profile{
			DummyInThought: true, ThoughtFirst: true, NamedCalls: true, ObjectArguments: true, Images: interactionImages,
			IDs: uniqueIDsPerTurn, PromptMember: "system_instruction",
			Pairing: mw.Pairing{OthersBetween: true},
			Replay: Replay{
				ModelInBody: true, PortableIDs: true, UserImages: true,
				Documents: []string{"application/pdf", "audio/", "video/"},
			},
		},
		// The SDKs leave a result's name optional, but clients report that the API wants it.
		prefers: Profile{
			Pairing: mw.Pairing{ByName: true}, Names: mw.NameStyle{Results: true},
			IDs: mw.IDStyle{AnyCharacter: true, MinLength: 1}, UserFirst: true, Images: largeImages.Images,
		},
		tolerates: Profile{Pairing: mw.Pairing{Anywhere: true}},
		waives:    Profile{NeedsRoles: true, Images: Images{StandardBase64: true}},
	}},
}, {
	bit: converse, Names: []string{converseAPI}, Parse: conversecodec.Parse,
	Tools:       ToolForm{"toolConfig.tools", "[%s]", `{"toolSpec":{%s,"inputSchema":{"json":%s}}}`},
	Choice:      ChoiceForm{"toolConfig.toolChoice", `{"auto":{}}`, `{"any":{}}`, "", `{"tool":{"name":%s}}`},
	OutputLimit: "inferenceConfig.maxTokens", Prompt: "system",
	Strict: strictConverse, signers: messages, FailureMark: "toolResult.status",
	Endpoints: []Endpoint{
		{Suffix: "/converse", ModelAfter: "/model/"},
		{Suffix: "/converse-stream", ModelAfter: "/model/"},
		{Suffix: "/count-tokens", Within: "/model/", ModelAfter: "/model/"},
	},
	History: "messages",
	Marks: []string{
		"toolConfig", "inferenceConfig",
		"messages[].content[].toolUse", "messages[].content[].toolResult", "messages[].content[].reasoningContent",
	},
	Hints:   []string{"system", "messages[].content[].text|image|document!type"},
	Foreign: []string{"messages[].content[].type=text"},
	needs: []need{{
		refuses: Profile{
			NoEmptySystem: true, NoLoneSpace: true, NoFailedTurns: true,
			Empty:           mw.Emptiness{Roles: speakers | chain.Result},
			ObjectArguments: true, ResultObjects: true, DeclaredTools: hasToolConfig, Names: plainNames, NamedDocuments: true,
			Limits: Limits{Documents: 5}, DocumentBytes: 9 * mebibyte / 2, Replay: Replay{Documents: pdfs},
			Pairing: mw.Pairing{Neighbours: chain.AnyKind}, WithResults: chain.Result,
			IDs:    mw.IDStyle{Punctuation: "_-.:", MaxLength: 64, Server: true, PerTurn: true},
			Images: Images{MaxSide: 8000, MaxBytes: 5 * mebibyte, MediaTypes: webImages, ExactLabel: true},
		},
		prefers: Profile{IDs: uniqueIDs, UserFirst: true, Alternate: true, WithResults: chain.User},
	}, {
		models:  `arn:`, // an ARN often stands for a Claude model
		prefers: Profile{IDs: mw.IDStyle{Punctuation: "_-"}}, waives: Profile{UserFirst: true},
	}, {
		models:  `^$|arn:.*(application-inference-profile|provisioned-model|prompt)`, // the id does not show the model
		refuses: Profile{LargeDocuments: []string{"pdf", "docx"}},
	}, {
		models: `:prompt/`, // a prompt stored in Bedrock declares its own tools
		waives: Profile{DeclaredTools: hasToolConfig},
	}},
}, {
	bit: ollama, Names: []string{ollamaAPI}, Parse: ollamacodec.Parse,
	Tools:       chatTools,
	OutputLimit: "options.num_predict", Streams: true, StreamsByDefault: true, OptionalIDs: true,
	Strict:    strictOllama,
	Endpoints: []Endpoint{{Suffix: "/api/chat"}},
	History:   "messages",
	// It has no marks, since clients send Ollama's own members to its Chat Completions endpoint too.
	Hints: []string{"options", "messages[].images|thinking|tool_name"},
	needs: []need{{
		waives: Profile{Paired: true, NeedsRoles: true}, // Ollama checks neither the pairing of calls nor roles
	}, {
		refuses: Profile{
			ObjectArguments: true, OptionalArguments: true, ResultText: true, StringContent: chain.AnyRole,
			Pairing: mw.Pairing{ByName: true, OptionalIDs: true}, Images: Images{StandardBase64: true},
			Replay: Replay{ModelInBody: true, PortableIDs: true},
		},
		prefers: Profile{Paired: true, NeedsRoles: true, Empty: mw.Emptiness{Roles: chain.Assistant}},
	}},
}}
