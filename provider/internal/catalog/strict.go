package catalog

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

// Strict is what the strictest servers of a format demand. Presets do not use it. The steps of recovery take
// their parameters from it.
type Strict struct {
	// Members lists the members that each message or block needs. The step known-members deletes all others.
	Members mw.Members
	// Strings are the roles whose content may be written as one string.
	Strings chain.Role
	// Nulls are the fixes for null content, Blanks for an empty result, and Roles for a role that chat
	// templates lack.
	Nulls, Blanks, Roles []mw.FieldFix
	// SignedMembers lists the members of a message in which gateways keep signed reasoning.
	SignedMembers string
	// ResultTypes has the type of the result for each sort of call that an error may name.
	ResultTypes map[string]string
	// TextApart is set if some server refuses text and calls in one message.
	TextApart bool
	// These mean the same as the fields of [Profile] with these names.
	JSONArguments, ReasoningContent, DummySignature, PlainItems bool
	LoopThinking                                                string
}

const signatures = " thoughtSignature thought_signature"

var (
	strictMessages = Strict{
		Strings: chain.AnyRole, LoopThinking: "thinking",
		Members: mw.Members{Message: "role content", Blocks: map[string]string{
			"text":        "type text",
			"image":       "type source transformations",
			"document":    "type source title context",
			"thinking":    "type thinking signature",
			"tool_use":    "type id name input toolset_name",
			"tool_result": "type tool_use_id content is_error toolset_name status",
		}},
	}
	strictChat = Strict{
		Strings: chain.AnyRole, JSONArguments: true, ReasoningContent: true, DummySignature: true, TextApart: true,
		Nulls:         []mw.FieldFix{nullBesideCalls, nullContent(knownRoles), emptyContentList},
		Blanks:        []mw.FieldFix{emptyResult},
		Roles:         []mw.FieldFix{developerAsSystem},
		SignedMembers: "thinking_blocks|reasoning_items|reasoning_opaque|provider_specific_fields|extra_content",
		Members: mw.Members{
			Message: "role content name tool_calls function_call audio refusal " +
				"reasoning reasoning_content reasoning_details prefix partial",
			Blocks: map[string]string{
				"tool":      "role content tool_call_id",
				"text":      "type text",
				"image_url": "type image_url.url",
				"function":  "type id function.name function.arguments extra_content",
			},
		},
	}
	strictResponses = Strict{
		Strings: chain.AnyRole, JSONArguments: true, PlainItems: true, Roles: []mw.FieldFix{developerAsSystem},
		ResultTypes: map[string]string{"custom": "custom_tool_call_output"},
		Members: mw.Members{Message: "type role content id", Blocks: map[string]string{
			"input_text":           "type text",
			"output_text":          "type text",
			"input_image":          "type image_url file_id detail",
			"reasoning":            "type id summary content encrypted_content",
			"function_call":        "type id call_id name namespace arguments async caller",
			"function_call_output": "type call_id name output caller",
		}},
	}
	strictGemini = Strict{
		DummySignature: true,
		Members: mw.Members{Message: "role parts", Blocks: map[string]string{
			"text": "text thought" + signatures,
			"inlineData": "inlineData.mimeType inlineData.mime_type inlineData.data " +
				"mediaResolution videoMetadata" + signatures,
			"functionCall": "functionCall.id functionCall.name functionCall.args" + signatures,
			"functionResponse": "functionResponse.id functionResponse.name functionResponse.response " +
				"functionResponse.parts functionResponse.willContinue",
		}},
	}
	strictConverse = Strict{
		LoopThinking: converseThinking,
		Members: mw.Members{Message: "role content", Blocks: map[string]string{
			"text":       "text",
			"image":      "image.format image.source",
			"toolUse":    "toolUse.toolUseId toolUse.name toolUse.input toolUse.type",
			"toolResult": "toolResult.toolUseId toolResult.content toolResult.type",
		}},
	}
	strictOllama = Strict{
		Roles: []mw.FieldFix{developerAsSystem}, TextApart: true,
		Members: mw.Members{Message: "role content images thinking tool_calls tool_name tool_call_id"},
	}
)
