package providertest

import (
	"slices"
	"strings"
)

// A place is where in a request a name can stand.
type place int

const (
	requestMember place = iota // only those that every API has in some form, such as the system prompt
	messageMember
	messageRole
	entryType
	blockType // for Gemini and Converse, whose blocks have no type, the name of a block's member
)

var constraints = [...]string{"unknown-member", "unknown-member", "unknown-role", "unknown-item", "unknown-block"}

// A vocabulary lists the names that one API has, separated by spaces.
type vocabulary struct {
	api, history string
	names        map[place]string
	// ignored are the places where the API passes over a name that it lacks.
	ignored []place
	// extensions are the types of block that other vendors of the API add.
	extensions string
	// These errors take the position and the name.
	unknownType, unknownMember string
}

func (v *vocabulary) has(where place, name string) bool {
	return slices.Contains(strings.Fields(v.names[where]), name)
}

const (
	openAIType, openAIMember = "%s: Invalid value: '%s'.", "%s: Unknown parameter: '%s'."
	googleName               = "Invalid JSON payload received. Unknown name %[2]q at '%[1]s': Cannot find field."
)

// interactionsTypes has steps and content alike, since the first form of that API kept calls in a turn's content.
const interactionsTypes = `user_input system_input model_output thought function_call function_result text
	image audio video document code_execution_call code_execution_result file_search_call file_search_result
	google_maps_call google_maps_result google_search_call google_search_result mcp_server_tool_call
	mcp_server_tool_result processing_call processing_result retrieval_call retrieval_result tool_search_call
	tool_search_result url_context_call url_context_result`

var (
	anthropicNames = &vocabulary{
		api: "anthropic", history: "messages",
		names: map[place]string{
			requestMember: "messages system tools tool_choice max_tokens stream",
			messageMember: "role content",
			messageRole:   "user assistant system",
			blockType: `text image document search_result thinking redacted_thinking tool_use tool_result tool_reference
				server_tool_use web_search_tool_result web_fetch_tool_result advisor_tool_result tool_search_tool_result
				code_execution_tool_result bash_code_execution_tool_result text_editor_code_execution_tool_result
				mcp_tool_use mcp_tool_result mcp_tool_listing container_upload compaction fallback tool_addition
				tool_removal browser_state`,
		},
		extensions:    "video",
		unknownType:   "%s: Input tag '%s' does not match any of the expected tags",
		unknownMember: "%s.%s: Extra inputs are not permitted",
	}
	chatNames = &vocabulary{
		api: "chat", history: "messages", ignored: []place{messageMember},
		names: map[place]string{
			requestMember: "messages tools tool_choice max_tokens max_completion_tokens stream",
			messageMember: "role content name tool_calls tool_call_id",
			messageRole:   "system developer user assistant tool function",
			blockType:     "text image_url input_audio file refusal",
		},
		extensions: "thinking", unknownType: openAIType, unknownMember: openAIMember,
	}
	responsesNames = &vocabulary{
		api: "responses", history: "input",
		names: map[place]string{
			requestMember: "input instructions tools tool_choice max_output_tokens stream",
			messageMember: "type id role content name call_id status",
			messageRole:   "system developer user assistant",
			entryType: `message reasoning item_reference compaction compaction_summary compaction_trigger context_compaction
				function_call function_call_output custom_tool_call custom_tool_call_output computer_call
				computer_call_output local_shell_call local_shell_call_output shell_call shell_call_output apply_patch_call
				apply_patch_call_output file_search_call web_search_call image_generation_call code_interpreter_call
				tool_search_call tool_search_output additional_tools configuration_update mcp_list_tools mcp_call
				mcp_approval_request mcp_approval_response program program_output agent_message multi_agent_call
				multi_agent_call_output`,
			blockType: "input_text input_image input_file input_audio output_text refusal reasoning_text encrypted_content",
		},
		extensions: "text image_url", unknownType: openAIType, unknownMember: openAIMember,
	}
	geminiNames = &vocabulary{
		api: "gemini", history: "contents", ignored: []place{messageRole}, // checkGemini has Google's words for that
		names: map[place]string{
			requestMember: "contents systemInstruction tools toolConfig generationConfig",
			messageMember: "role parts",
			messageRole:   "user model",
			blockType: `text thought thoughtSignature inlineData fileData functionCall functionResponse executableCode
				codeExecutionResult toolCall toolResponse mediaResolution mediaProcessing audioTranscription partMetadata
				videoMetadata audioMetadata imageMetadata speechMetadata documentMetadata spreadsheetMetadata`,
		},
		unknownType: googleName, unknownMember: googleName,
	}
	interactionsNames = &vocabulary{
		api: "interactions", history: "input",
		names: map[place]string{
			requestMember: "input system_instruction systemInstruction tools generation_config generationConfig stream",
			messageMember: "type id role content name call_id status",
			messageRole:   "user model",
			entryType:     interactionsTypes,
			blockType:     interactionsTypes,
		},
		unknownType: googleName, unknownMember: googleName,
	}
	converseNames = &vocabulary{
		api: "bedrock", history: "messages", ignored: []place{requestMember, messageMember},
		names: map[place]string{
			requestMember: "messages system toolConfig inferenceConfig",
			messageRole:   "user assistant system",
			blockType: `text image document video audio toolUse toolResult json reasoningContent citationsContent
				searchResult guardContent cachePoint toolAddition toolRemoval`,
		},
		unknownType: "Value '%[2]s' at '%[1]s' failed to satisfy constraint", unknownMember: "%s has no member %s",
	}
	ollamaNames = &vocabulary{
		api: "ollama", history: "messages", unknownMember: "%s has no member %s",
		ignored: []place{requestMember, messageMember, messageRole, blockType},
		names:   map[place]string{messageMember: "role content images thinking tool_calls tool_name tool_call_id"},
	}

	vocabularies = []*vocabulary{
		anthropicNames, chatNames, responsesNames, geminiNames, interactionsNames, converseNames, ollamaNames,
	}
)
