package anthropic

import "github.com/turnwash/turnwash/codec/internal/prose"

// vocabulary tells [chain.EachText] which strings of this format are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"tool_id": prose.Label, "tab_id": prose.Label, "from.model": prose.Label, "to.model": prose.Label,
		"encrypted_index": prose.Label, "encrypted_stdout": prose.Label,
		"compaction.encrypted_content": prose.Signature,
		"server_name":                  prose.Tool, "mcp_server_name": prose.Tool, "toolset_name": prose.Tool,
		"text_editor_code_execution_view_result.content": prose.Link,
	},
	Choices: map[string]string{
		"name": "web_search web_fetch code_execution bash_code_execution text_editor_code_execution advisor " +
			"tool_search_tool_regex tool_search_tool_bm25",
		"error_code": "invalid_tool_input invalid_input unavailable too_many_requests max_uses_exceeded " +
			"query_too_long request_too_large url_too_long url_not_allowed url_not_accessible " +
			"unsupported_content_type execution_time_exceeded output_file_too_large file_not_found",
		"stop_reason":     "end_turn max_tokens stop_sequence tool_use pause_turn refusal",
		"file_type":       "text image pdf",
		"oversized_image": "downsize error",
		"clear_at":        "next_user_message",
	},
}
