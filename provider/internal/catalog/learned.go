package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// Learned is what refusals have shown a target to need, beyond its profile.
type Learned struct {
	Needs Needs
	// IDLength is the most that a call id may have, or zero.
	IDLength int
}

// Needs is a set of needs that a refusal can show.
type Needs uint32

// The needs, in the order of learnable.
const (
	Preferences Needs = 1 << iota // all that default mode does
	Alternation
	OneSystem
	NoSystem
	NoToolUse
	OneCall
	NoPrefill
	PlainIDs
	NineCharacterIDs
	NoCallIDs
	PlainNames
	NoEmptyContent
	ReasoningContent
	NoReasoning
	SignedThinking
	DummySignature
	JSONArguments
	StringContent
	UserImages
	NoDeveloper
	PlainItems
	FewMarkers
)

var learnable = [...][]need{
	nil,
	{{refuses: alternating}, {refuses: Profile{OneLastReply: true}}},
	{{refuses: oneSystem}},
	{{refuses: Profile{NoSystem: true}}},
	{{refuses: Profile{NoToolUse: true}}},
	{{refuses: Profile{OneCall: true}, waives: joinedReplies}},
	{{refuses: noPrefill}},
	{{refuses: Profile{IDs: wordIDs}}},
	{{refuses: Profile{IDs: mw.IDStyle{MinLength: 9, MaxLength: 9}}}},
	{{on: gemini, refuses: Profile{NoCallIDs: true, Pairing: mw.Pairing{InOrder: true}}}},
	{{refuses: Profile{Names: plainNames}}},
	{
		{refuses: Profile{NoBlankText: true, NoEmptySystem: true, Empty: mw.Emptiness{Roles: speakers | chain.System | chain.Result, ReasoningOnly: true}}},
		{on: chat, refuses: Profile{Fixes: []mw.FieldFix{emptyCalls, emptyResult, nullBesideCalls, nullName}}},
	},
	{{on: chat, refuses: Profile{ReasoningContent: func(*chain.Transcript) bool { return true }}, waives: Profile{NoEarlierReasoning: true}}},
	{{refuses: Profile{NoReasoning: true}}},
	{{refuses: Profile{SignedThinking: true}}, {on: messages, refuses: Profile{LoopThinking: "thinking"}}, {on: converse, refuses: Profile{LoopThinking: converseThinking}}},
	{{on: gemini | chat, refuses: Profile{DummySignature: true}}},
	{{on: chat | responses, refuses: Profile{JSONArguments: true}}},
	{{on: chat | responses | messages, refuses: Profile{StringContent: chain.AnyRole}}},
	{{refuses: Profile{Images: Images{FromUserOnly: true}}}},
	{{refuses: Profile{Fixes: []mw.FieldFix{developerAsSystem}}}},
	{{on: responses, refuses: Profile{PlainItems: true, NoSealedReasoning: true}}, {on: messages, refuses: Profile{PlainBlocks: true}}},
	{{on: messages | chat, refuses: Profile{CacheMarkers: 4}}},
}

func (r *resolver) learn(l Learned) {
	for i, needs := range learnable {
		if l.Needs&(1<<i) != 0 {
			r.apply(needs, "")
		}
	}
	if l.IDLength > 0 {
		r.add(&Profile{IDs: mw.IDStyle{AnyCharacter: true, MaxLength: l.IDLength, PerTurn: true}})
	}
}
