// Package catalog is all that turnwash knows about providers. The knowledge is data: one literal for each
// wire format (formats.go), model family (families.go) and server (servers.go). [Resolve] merges the
// literals that apply to a target, in that order, into one [Profile]. [Detect] and [Candidates] use the same
// literals to recognize a request by its URL or its body.
package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// A Condition is a question about one transcript.
type Condition = func(*chain.Transcript) bool

// A Profile is what a target needs of a history. The zero value needs nothing.
type Profile struct {
	// Reasoning and signatures.
	OwnSignatures      bool      // a signature in a session is valid only for the model that made it
	Base64Signatures   bool      // signatures must be base64
	SignaturePaths     []string  // the members that hold signatures, if not the format's usual one
	OneSignatureName   bool      // a session's signatures must all be in one member
	PrefixBound        bool      // a signature is valid only while the history before it is unchanged
	SignedThinking     bool      // thinking must be signed
	NoReasoning        bool      // the model accepts no reasoning in the history
	NoEarlierReasoning bool      // reasoning from before the current tool loop is not wanted
	KeepSigned         bool      // exempts signed reasoning from NoEarlierReasoning
	NoThinkingParts    bool      // reasoning may not be a part of a message's content
	NoEncryptedOnly    bool      // a reasoning item must have readable content
	ReasoningContent   Condition // when turns with calls must have reasoning_content
	ThoughtFirst       bool      // a reply that has thinking must start with it
	TextAfterThinking  bool      // a message may not end in thinking
	LoopThinking       string    // the setting that, when on, makes the current tool loop start with thinking
	Fallbacks          bool      // a reply may have a block that says another model took over
	DummySignature     bool      // each reply in the current tool loop must be signed, if only with a dummy
	DummyInDetails     bool      // the dummy signature goes in reasoning_details
	DummyInThought     bool      // the dummy signature goes on a thought, and not on a call

	// Items of the Responses API.
	LinkedItems       bool // ids link a reasoning item to the items that follow it
	StoredItems       bool // the server checks ids and references against the items that it has stored
	NoLinkedOrphans   bool // reasoning that has an id must be followed by a message or call
	NoOrphanReasoning bool // all reasoning must be followed by a message or call
	NoUnlinkedIDs     bool // an item may have an id only if its reasoning is sent too
	NoItemIDs         bool // no item may have an id
	BareAbort         bool // a stand-in result is the one word that the provider's own client writes
	PlainItems        bool // the server knows only typed messages, reasoning, function calls and their outputs

	// Content.
	Fixes             []mw.FieldFix // members of messages and blocks to set or delete
	NeedsRoles        bool          // every message must have a role
	StringContent     chain.Role    // the turns whose text must be one string
	NoEmptyText       bool          // a text block may not be ""
	NoLoneSpace       bool          // a message may not consist of white space only
	NoBlankText       bool          // a text block may not consist of white space only
	NoEmptySystem     bool          // a block of the system prompt may not be blank
	NoFailedTurns     bool          // a session's turn that failed before it had content must be filled or dropped
	Empty             mw.Emptiness  // the turns that may not be empty
	PlainBlocks       bool          // the server knows no blocks of server-side tools, and no search results
	CacheMarkers      bool          // a block may have a marker that ends the cached part of the prompt
	MostCacheMarkers  int           // how many such markers a request may have
	NoEmptyCompaction bool          // a compaction block must have a summary
	NamedDocuments    bool          // a document needs a valid name, and text beside it
	DocumentBytes     int           // the largest size of a document
	LargeDocuments    []string      // the document formats that are exempt from DocumentBytes
	Images            Images

	// Tools.
	Paired            bool         // calls must stand in assistant turns, and each must have one result
	Pairing           mw.Pairing   // where results must stand, and how they find their calls
	ObjectArguments   bool         // a call's arguments must be a JSON object
	OptionalArguments bool         // the object of arguments may be absent
	StringArguments   bool         // a call's arguments must be a string
	JSONArguments     bool         // a call's arguments must be a string that holds valid JSON
	ResultText        bool         // a result must be text, and not raw JSON
	ResultObjects     bool         // a JSON result must be an object
	ServerTools       bool         // calls of server-side tools must be paired too
	DeclaredTools     Condition    // when a history may hold calls and results; nil means always
	NoToolUse         bool         // a history may never hold calls or results
	OneCall           bool         // a turn may have only one call
	NoStrayCalls      bool         // only an assistant message may have a list of calls
	NamedCalls        bool         // every call must name its tool
	Names             mw.NameStyle // what the name of a tool may be in a call
	IDs               mw.IDStyle   // what a call's id may be; a style allows only letters and digits by default
	StoredIDs         mw.IDStyle   // the style of ids in a session, if it differs from IDs
	NumberedIDs       bool         // ids such as "functions.NAME:3" are valid; see [mw.IDStyle]
	NoCallIDs         bool         // calls may not have ids

	// The order of roles.
	SystemAfterUser   bool             // a system message must stand between a user turn and the reply
	NoSystemAfter     chain.Role       // the roles that a system message may not follow
	OneSystem         bool             // adjacent system messages must be merged
	SystemFirst       bool             // the system prompt must open the history
	PromptMember      string           // the member that holds the system prompt, if that is outside the history
	NoSystem          bool             // the model knows no system role
	NoLoneReply       bool             // a history may not consist of assistant turns only
	OneLastReply      bool             // a history may end in one assistant turn, but not in several
	PromptBeforeCalls bool             // calls may not directly follow a finished reply
	Prefill           mw.PrefillPolicy // whether a history may end in an assistant turn
	UserFirst         bool             // a history must open with a user turn
	UserBeforeCalls   bool             // a history may not open with an assistant turn that has calls
	ReplyAfterResults bool             // a user turn may not directly follow a result
	MergeUsers        bool             // adjacent user turns must be merged
	MergeReplies      bool             // adjacent assistant turns must be merged
	Alternate         bool             // user and assistant turns must alternate
	WithResults       chain.Role       // the turns that must share a message with the result before them
	ResultsAlone      bool             // user text may not share a message with results

	// Attempts lowers the limit on how often recovery sends one request, for a provider that may bill
	// refusals. Zero leaves the default.
	Attempts int

	Limits Limits
	Replay Replay
}

// Images is what a target needs of inline images. A limit of zero means no limit.
type Images struct {
	MaxSide, MaxBytes int
	// ManySide replaces MaxSide in a request that has more than Many images.
	Many, ManySide int
	DocumentsCount bool     // documents count toward Many
	MediaTypes     []string // the types that are accepted
	ExactLabel     bool     // the stated media type must match the data
	StandardBase64 bool     // the data must be in standard base64
	Unscaled       bool     // an image is never scaled for tidiness
	FromUserOnly   bool     // only user turns may hold images
}

// Limits are the provider's documented limits on a whole request. Zero means no limit.
type Limits struct{ Bytes, Images, Documents int }

// Replay is what a target needs when a request is built from a session, or from a request to another API.
type Replay struct {
	Envelope      string   // the body to start from; such a body always names the model
	ModelInBody   bool     // the body must name the model, unless the URL does
	OutputLimit   string   // the spelling of the limit on the answer, if the format has several
	NoOutputLimit bool     // such a limit is refused
	Members       []Member // members that the body must have
	CloudMembers  []Member // members that the body must have if the URL names the model
	NotInCloud    string   // the members that it must then lack, if there are more than "model"
	PortableIDs   bool     // the session's call ids must be rewritten to a form that any server accepts
	UserImages    bool     // images and documents must move from results to a user turn
	PlainResults  bool     // the same, except that inline images and PDFs may stay

	// ToolNames is what a tool's declaration may have as a name, if that is stricter than [Profile.Names].
	ToolNames mw.NameStyle

	Documents       []string // prefixes of the media types that are accepted for inline documents
	Links           []string // prefixes of the links to images that are accepted
	LinkedDocuments bool     // such links are accepted for documents too
	DocumentsApart  bool     // a user's document may not share a message with results
}

// A Member is a top-level member of a request's body, with its value as JSON.
type Member struct{ Path, JSON string }
