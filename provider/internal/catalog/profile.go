// Package catalog is all that turnwash knows about providers, as data: a literal
// for each wire format, model family and server. [Resolve] lays those of a target
// over each other, in that order, into one [Profile].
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
	OwnSignatures      bool      // a stored signature counts only for the model that made it
	Base64Signatures   bool      // signatures must be base64
	SignaturePaths     []string  // where a request has them, if not in the format's own place
	PrefixBound        bool      // a signature holds only for the history before it
	SignedThinking     bool      // thinking must be signed
	NoReasoning        bool      // none is taken back
	NoEarlierReasoning bool      // that of finished turns is not wanted
	NoThinkingParts    bool      // reasoning may not stand among the content
	NoEncryptedOnly    bool      // an item of reasoning must have content
	KeepSigned         bool      // unless it is signed
	ReasoningContent   Condition // when tool turns must have reasoning_content
	TextAfterThinking  bool      // a message may not end in thinking
	LoopThinking       string    // the member that needs the open tool loop to start with thinking
	Fallbacks          bool      // a turn may say that another model took it over
	DummySignature     bool      // each step of the open tool loop must be signed
	DummyInDetails     bool      // in reasoning_details
	DummyInThought     bool      // by a thought of its own, and not in a call

	// Items, where the history is a list of them.
	LinkedItems       bool // reasoning is linked to what follows it, by ids
	StoredItems       bool // ids and references are checked against the server's storage
	NoLinkedOrphans   bool // reasoning with an id must lead to something
	NoOrphanReasoning bool // any reasoning must
	NoUnlinkedIDs     bool // an id needs its reasoning
	NoItemIDs         bool
	PlainItems        bool // only typed messages, reasoning, function calls and their outputs

	// Content.
	Fixes          []mw.FieldFix
	NeedsRoles     bool       // each message has one
	StringContent  chain.Role // the turns whose text must be one string
	NoEmptyText    bool
	NoLoneSpace    bool // white space may not be all that a message has
	NoBlankText    bool
	NoEmptySystem  bool
	NoFailedTurns  bool // stored turns that failed before they had content
	Empty          mw.Emptiness
	PlainBlocks    bool // none of server tools, and no search results
	NamedDocuments bool
	DocumentBytes  int      // the most that one may have
	LargeDocuments []string // the formats that may have more
	Images         Images

	// Tools.
	Paired            bool // calls stand in assistant turns, and each has one result
	Pairing           mw.Pairing
	ObjectArguments   bool
	OptionalArguments bool
	StringArguments   bool
	JSONArguments     bool // the string must parse
	ResultText        bool
	ResultObjects     bool
	ServerTools       bool      // the server checks the calls that it answers itself
	DeclaredTools     Condition // when a history may hold tool use; nil means always
	NoToolUse         bool      // the history may never hold any
	OneCall           bool      // in a turn
	NoStrayCalls      bool      // a list of calls is refused in any message but the assistant's
	NamedCalls        bool
	Names             mw.NameStyle
	IDs               mw.IDStyle
	StoredIDs         mw.IDStyle // those of a session, if they differ
	NumberedIDs       bool
	NoCallIDs         bool

	// The order of roles.
	SystemAfterUser   bool       // a system message stands between the user and the assistant
	NoSystemAfter     chain.Role // the roles that one may not follow
	OneSystem         bool
	SystemFirst       bool   // the system prompt opens the history
	PromptMember      string // where a system prompt stands outside the history
	NoSystem          bool
	NoLoneReply       bool // a reply to continue needs something before it
	OneLastReply      bool // the history may end in one assistant turn, not in several
	PromptBeforeCalls bool // calls may not follow a finished reply
	Prefill           mw.PrefillPolicy
	UserFirst         bool
	UserBeforeCalls   bool
	ReplyAfterResults bool
	MergeUsers        bool
	MergeReplies      bool
	Alternate         bool
	WithResults       chain.Role // what follows a result and belongs in its message
	ResultsAlone      bool       // user text does not

	// Attempts is how many requests recovery may send for one, where a refusal may be
	// billed. Zero leaves the default.
	Attempts int

	// Rules are the rules that the target gets besides those of the table.
	Rules []Rule

	Limits Limits
	Replay Replay
}

// Images is what a target needs of inline images. A limit of zero is none.
type Images struct {
	MaxSide, MaxBytes int
	// ManySide is the longest side in a request with more than Many.
	Many, ManySide int
	DocumentsCount bool // toward Many
	MediaTypes     []string
	ExactLabel     bool
	StandardBase64 bool
	FromUserOnly   bool
}

// Limits are those on a whole request that the provider documents. Zero is none.
type Limits struct{ Bytes, Images, Documents int }

// Replay is what a request made from a session needs besides.
type Replay struct {
	Envelope     string   // the body to start from, which names the model whatever the URL says
	ModelInBody  bool     // unless the URL names it
	Members      []Member // always
	CloudMembers []Member // if the URL names the model
	PortableIDs  bool     // stored ids must be made fit for any server
	UserImages   bool     // images and documents move out of results
	PlainResults bool     // all but inline images and PDFs do

	Documents       []string // how the media types of the inline documents that it takes start
	Links           []string // how the links to images that it takes start
	LinkedDocuments bool     // it takes such links to documents too
	DocumentsApart  bool     // the user's may not share a message with results
}

// A Member is a member of a request's body.
type Member struct{ Path, JSON string }
