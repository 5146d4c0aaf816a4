package apierror

// A Kind is what an error is about. Reports show it.
type Kind string

// The kinds of error. The first group does not blame the history.
const (
	Unknown          Kind = "unknown"
	Outage           Kind = "outage"
	Moderation       Kind = "moderation"
	Credentials      Kind = "credentials"
	RateLimit        Kind = "rate limit"
	Setting          Kind = "setting"
	ModelOutput      Kind = "model output"
	PreviousResponse Kind = "previous response"

	// The kinds about size and media.
	Tokens          Kind = "too many tokens"
	MessageCount    Kind = "too many messages"
	Bytes           Kind = "too many bytes"
	MediaCount      Kind = "too many media"
	ImageSide       Kind = "image too wide"
	AttachmentBytes Kind = "medium too large"
	BadAttachment   Kind = "bad medium"
	NoMedia         Kind = "unsupported media"
	LongValue       Kind = "value too long"

	// The kinds about state that only the server can check.
	StaleSignature   Kind = "stale signature"
	ForeignSignature Kind = "foreign signature"
	Undecryptable    Kind = "undecryptable reasoning"
	MissingItem      Kind = "missing linked item"
	ExpiredState     Kind = "expired state"

	// The kinds about the shape of the history.
	Member           Kind = "unknown member"
	Type             Kind = "unknown type"
	RoleOrder        Kind = "order of roles"
	SystemMessage    Kind = "system message"
	DeveloperRole    Kind = "developer role"
	ToolRole         Kind = "tool role"
	ParallelCalls    Kind = "parallel calls"
	TextBesideCalls  Kind = "text beside calls"
	Prefill          Kind = "prefill"
	Pairing          Kind = "pairing"
	CallID           Kind = "call id"
	ToolName         Kind = "tool name"
	Arguments        Kind = "arguments"
	EmptyContent     Kind = "empty content"
	ContentList      Kind = "content list"
	ImageRole        Kind = "image role"
	MissingReasoning Kind = "missing reasoning"
	MissingSignature Kind = "missing signature"
	Reasoning        Kind = "unwanted reasoning"
	CacheMarkers     Kind = "cache markers"
)
