package apierror_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/apierror"
)

func inEnvelope(message string) []byte {
	return []byte(`{"type":"error","error":{"type":"invalid_request_error","message":` + string(chain.Quote(message)) + `}}`)
}

// The error messages here follow public bug reports, or are invented in the same style.
var kinds = map[apierror.Kind][]string{
	apierror.BadAttachment: {
		"Could not process image",
		"Could not process PDF",
		"messages.1.content.0.pdf.source.base64.data: A maximum of 100 PDF pages may be provided.",
		"You uploaded an unsupported image. Please make sure your image has one of the following formats: ['png', 'jpeg']",
		"Unable to process input image. Please retry.",
		"Invalid PNG image.",
		"Timeout while downloading https://example.com/a.png.",
		"The PDF specified is password protected.",
		"You do not have permission to access the File abc123 or it may not exist.",
		"The document has no pages.",
		"Unsupported MIME type: image/svg+xml",
		"The image length and width do not meet the model restrictions. [height:1 or width:1 must be larger than 10]",
		"cannot identify image file",
		"image media type is required",
		"file must have a file_id or file_data",
		"Cannot fetch content from the provided URL.",
		"The PDF is encrypted and cannot be read.",
		"The File abc is not in an ACTIVE state and usage is not allowed.",
		"图片输入格式/解析错误",
	},
	apierror.NoMedia: {
		"this model does not support image input",
		"No endpoints found that support image input",
		"Invalid content type. image_url is only supported by certain models.",
		"qwen3 is not a multimodal model",
		"This model doesn't support documents.",
		"image input is not supported - hint: you may need to provide the mmproj",
		"this model is missing data required for image input",
		"当前模型不支持图片",
	},
	apierror.StaleSignature: {
		"Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
		"`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.",
	},
	apierror.ForeignSignature: {
		"Invalid `signature` in `thinking` block",
		"Corrupted thought signature.",
		"Invalid `data` in `redacted_thinking` block",
		"ThoughtSignature: illegal base64 data at input byte 40",
	},
	apierror.Undecryptable: {
		"The encrypted content for item rs_1 could not be verified.",
		"reasoning `encrypted_content` was not issued to this caller",
		"Could not decrypt the provided encrypted_content. Ensure the value is the unmodified one.",
	},
	apierror.MissingItem: {
		"Item with id 'rs_1' not found. Items are not persisted when `store` is set to false.",
		"Item 'fc_1' of type 'function_call' was provided without its required 'reasoning' item",
		"input item ID does not belong to this connection",
		"Invalid 'input[3].id': 'abc'. Expected an ID that begins with 'fc'.",
		"The requested item was created under a different resource.",
		"Missing required parameter: 'input[399].id'.",
	},
	apierror.ExpiredState: {
		"Container is expired.",
		"Each `advisor_tool_result` block must have a corresponding `server_tool_use` block before it.",
		"Invalid `encrypted_content` in `search_result` block",
		"Container with id 'cntr_1' not found.",
		"Expected container_id: cntr_1",
		"Tool reference 'sync' not found in available tools",
		"Could not decode the compaction blob.",
		"Could not find search result for citation index.",
	},
	apierror.Member: {
		"messages.1.content.0.text.parsed_output: Extra inputs are not permitted",
		"Unknown parameter: 'input[2].namespace'.",
		"'messages.2' : for 'role:assistant' the following must be satisfied[('messages.2' : property 'refusal' is unsupported)]",
		"Invalid JSON payload received. Unknown name \"image_hint\" at 'contents[1].parts[0]': Cannot find field.",
		"Additional properties are not allowed ('timestamp' was unexpected) - 'messages.0'",
		"This model doesn't support the status field.",
		"cache_hint is not supported",
	},
	apierror.Type: {
		"messages.1.content.1: Input tag 'thoughtSignature' found using 'type' does not match any of the expected tags",
		"messages[3]: unknown variant `image_url`, expected `text`",
		"input[2]: unknown input item type: \"compaction\"",
		"Cannot determine type of 'item'",
		"Invalid value: 'reasoning'. Supported values are: 'text', 'image_url', 'input_audio', 'refusal', 'audio', and 'file'.",
		"unsupported content[].type",
		"data did not match any variant of untagged enum ModelInput",
		"Only 'text' content type is supported.",
		"Invalid 'messages' in payload",
		"Invalid input type 'compaction_trigger' at index 464",
	},
	apierror.RoleOrder: {
		"Conversation roles must alternate user/assistant/user/assistant/...",
		"No user query found in messages.",
		"A conversation must start with a user message.",
		"Unexpected role 'user' after role 'tool'",
		"deepseek-reasoner does not support successive user or assistant messages",
	},
	apierror.SystemMessage: {
		"System message must be at the beginning.",
		"System role not supported",
		"Developer instruction is not enabled for models/gemma-3-27b-it",
		"role 'system' must precede an 'assistant' message or end the array",
	},
	apierror.ParallelCalls: {
		"This model only supports single tool-calls at once!",
		"Each assistant message may contain at most one tool call.",
	},
	apierror.Prefill: {
		"This model does not support assistant message prefill. The conversation must end with a user message.",
		"Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant",
	},
	apierror.Pairing: {
		"messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: toolu_1.",
		"No tool output found for function call call_1.",
		"An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.",
	},
	apierror.EmptyContent: {
		"messages: text content blocks must be non-empty",
		"Invalid 'messages[1].tool_calls': empty array. Expected an array with minimum length 1.",
	},
	apierror.ContentList: {
		"messages[1].content must be a string",
		"Input should be a valid string",
	},
	apierror.ImageRole: {
		"This model doesn't support the image field for user messages.",
		"Multimodal function responses are not supported for this model.",
		"Invalid 'messages[3]'. Image URLs are only allowed for messages with role 'user', but this message with role 'tool' contains an image URL.",
	},
	apierror.MissingReasoning: {
		"thinking is enabled but reasoning_content is missing in assistant tool call message at index 2",
		"The `reasoning_content` in the thinking mode must be passed back to the API.",
	},
	apierror.MissingSignature: {
		"The `content[].thinking` in the thinking mode must be passed back to the API.",
		"Function call is missing a thought_signature in functionCall parts.",
		"messages.1.content.0.thinking.signature: Field required",
	},
	apierror.Moderation: {
		"The request was rejected because it was considered high risk",
		"Your input image may contain content that is not allowed by our safety system.",
		"Input data may contain inappropriate content.",
		"Invalid prompt: your prompt was flagged as potentially violating our usage policy.",
		"Content Exists Risk",
		"The image was rejected by our review system.",
	},
	apierror.Credentials: {
		"Your payment method could not be verified.",
		"The request signature we calculated does not match the signature you provided.",
		"Your credit balance is too low",
		"Your organization must be verified to generate reasoning summaries.",
	},
	apierror.RateLimit: {
		"You have reached the limit of 50 messages for this model",
		"Too many tokens, please wait before trying again.",
		"Request too large for model on tokens per minute (TPM): Limit 6000, Requested 9000, please reduce your message size",
		"Your request of 90000 tokens exceeds your daily token limit.",
		"Prefill would require 15 GB. Free memory or reduce context length.",
	},
	apierror.PreviousResponse: {
		"Previous response with id 'resp_1' not found.",
	},
	apierror.Setting: {
		"Chat template does not exist for this model",
		"Function 'image_gen.imagegen' conflicts with a hosted tool in the same request.",
		"The model `gpt-9` does not exist.",
		"tools.0.custom.strict: Extra inputs are not permitted",
		"max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens for claude",
		"Invalid 'tools[0].name': string does not match pattern.",
		"Invalid schema for function 'read_image': schema must have a 'type' key.",
		"Tool 'image_generation' is not supported with this model.",
		"The model `llama-3.2-11b-vision` does not exist.",
		"This model's maximum context length is 4096 tokens. However, you requested 8292 tokens (100 in the messages, 8192 in the completion).",
	},
	apierror.Unknown: {
		"Invalid input",
		"Internal server error",
		"n must be at least 1 for this operation",
		"",
		"Request contains an invalid argument.",
		"\"llama3\" does not support thinking",
	},
}

func TestKinds(t *testing.T) {
	for kind, messages := range kinds {
		for _, message := range messages {
			assert.Equal(t, kind, apierror.Read(http.StatusBadRequest, inEnvelope(message)).Kind, message)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		kind        apierror.Kind
		message     string
		used, limit int
	}{
		{apierror.Tokens, "prompt is too long: 250000 tokens > 200000 maximum", 250000, 200000},
		{apierror.Tokens, "input length and `max_tokens` exceed context limit: 190000 + 21333 > 200000", 190000, 178667},
		{apierror.Tokens, "Input is too long for requested model.", 0, 0},
		{apierror.Tokens, "This model's maximum context length is 8192 tokens. " +
			"However, you requested 9500 tokens (8500 in the messages, 1000 in the completion).", 8500, 7192},
		{apierror.Tokens, "Input tokens exceed the configured limit of 272,000 tokens. Your messages resulted in 301,114 tokens.", 301114, 272000},
		{apierror.Tokens, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", 1200000, 1048576},
		{apierror.Tokens, "This model's maximum prompt length is 131072 but the request contains 150000 tokens.", 150000, 131072},
		{apierror.Tokens, "Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length", 40000, 32768},
		{apierror.Tokens, "Please reduce the length of the messages or completion.", 0, 0},
		{apierror.Tokens, "Your request exceeded model token limit: 262144 (requested: 270000)", 270000, 262144},
		{apierror.Tokens, "invalid params, context window exceeds limit (2013)", 0, 0},
		{apierror.Tokens, "prompt too long; exceeded max context length by 918 tokens", 0, 0},
		{apierror.Tokens, "Range of input length should be [1, 129024]", 0, 129024},
		{apierror.Tokens, "'max_tokens' is too large: 4096. " +
			"This model's maximum context length is 32768 tokens and your request has 30000 input tokens (4096 > 32768 - 30000).", 30000, 28672},
		{apierror.Tokens, "gpt-4o-2024-08-06 takes at most 128k tokens of input", 0, 128000},
		{apierror.Tokens, "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs` tokens and 100 `max_new_tokens`", 5000, 4096},
		{apierror.Tokens, "Prompt exceeds max length", 0, 0},
		{apierror.Tokens, "Request body too large for this model. Max size: 8000 tokens.", 0, 8000},
		{apierror.Tokens, "Prompt has 140000 tokens, but the configured context size is 131072 tokens", 140000, 131072},
		{apierror.Tokens, "sequence length is longer than the maximum for this model (18294 > 16384)", 18294, 16384},
		{apierror.Tokens, "Input exceeds the maximum length of 1048576 characters.", 0, 262144},
		{apierror.Bytes, "Exceeded limit on max bytes to request body : 6291456", 0, 6291456},
		{apierror.Bytes, "Payload too large (2013) at column 5000000", 0, 0},
		{apierror.AttachmentBytes, "The image is larger than 5 MB and must be smaller.", 0, 5000000},
		{apierror.MediaCount, "Only one image per request is supported.", 0, 1},
		{apierror.LongValue, "tool call arguments exceed the maximum size of 65536 bytes", 0, 65536},
		{apierror.MessageCount, "Invalid 'messages': array too long. Expected an array with maximum length 2048, but got an array with length 2050 instead.",
			2050, 2048},
		{apierror.Tokens, `{"error":{"type":"exceed_context_size_error","n_prompt_tokens":180283,"n_ctx":180224}}`, 180283, 180224},
		{apierror.Tokens, "The decoder prompt (length 9000) is longer than the maximum model length of 8192.", 9000, 8192},
		{apierror.Bytes, "Request too large (max 32MB). Accumulated images pushed the request over the limit.", 0, 32000000},
		{apierror.Bytes, "Request exceeds the maximum size", 0, 0},
		{apierror.Bytes, "Request payload size exceeds the limit: 20971520 bytes.", 0, 20971520},
		{apierror.Bytes, "request body too large (max 4.5 MB)", 0, 4500000},
		{apierror.MediaCount, "too many images and documents: 21 + 2 > 20", 23, 20},
		{apierror.MediaCount, "Too much media: 90 document pages + 30 images > 100", 120, 100},
		{apierror.MediaCount, "Exceeded maximum number of images (50) allowed in the request.", 0, 50},
		{apierror.MediaCount, "At most 4 image(s) may be provided in one request.", 0, 4},
		{apierror.MediaCount, "Error code: 400 - This model supports up to 5 images", 0, 5},
		{apierror.MediaCount, "You can't include more than 5 documents in a request.", 0, 5},
		{apierror.ImageSide, "At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels", 0, 2000},
		{apierror.AttachmentBytes, "messages.3.content.0.image.source.bytes: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes", 6000000, 5000000},
		{apierror.LongValue, "Invalid 'input[4].output': string too long. " +
			"Expected a string with maximum length 10485760, but got a string with length 11000000 instead.", 11000000, 10485760},
		{apierror.CallID, "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.", 0, 9},
		{apierror.CallID, "Invalid 'messages[2].tool_calls[0].id': string too long. " +
			"Expected a string with maximum length 40, but got a string with length 83 instead.", 83, 40},
	} {
		r := apierror.Read(http.StatusBadRequest, inEnvelope(c.message))
		assert.Equal(t, fmt.Sprint(c.kind, c.used, c.limit), fmt.Sprint(r.Kind, r.Used, r.Limit), c.message)
	}
}

func TestPositions(t *testing.T) {
	for body, want := range map[string]string{
		`messages.3.content.1.tool_result.content.2.image: bad`:        "3 1 2 [content tool_result content image]",
		`Invalid 'input[7].id'`:                                        "7 -1 -1 [id]",
		`* GenerateContentRequest.contents[2].parts[0].data: required`: "2 0 -1 [parts data]",
		`at /messages/4/role`:                                          "4 -1 -1 [role]",
		`Value at 'messages.2.member.content.1.member.toolUse.name'`:   "1 0 -1 [content toolUse name]",
		`{"detail":[{"loc":["body","messages",5,"assistant","x"]}]}`:   "5 -1 -1 [assistant x]",
		`[{'loc': ('body', 'messages', 6, 'x'), 'msg': 'no'}]`:         "6 -1 -1 [x]",
		`{"error":{"message":"no","param":"messages.[8].content"}}`:    "8 -1 -1 [content]",
		`the message at position 9 is empty`:                           "9 -1 -1 []",
	} {
		p := apierror.Read(http.StatusBadRequest, []byte(body)).Positions[0]
		assert.Equal(t, want, fmt.Sprint(p.Message, p.Block, p.Inner, p.Path), body)
	}
}

func TestStatusesAndWrappings(t *testing.T) {
	const signature = "Invalid `signature` in `thinking` block"
	for _, c := range []struct {
		status int
		body   string
		want   apierror.Kind
	}{
		{413, "<html><h1>413</h1></html>", apierror.Bytes},
		{413, "<h1>Too large</h1><a>Terms of use</a>", apierror.Bytes},
		{500, "Internal error while processing image. Please try again later.", apierror.Outage},
		{400, "Extra inputs are not permitted, field: 'messages[1].note', value: 'is this unsafe?'", apierror.Member},
		{413, "Prompt is too long", apierror.Tokens},
		{401, "input item ID does not belong to this connection", apierror.MissingItem},
		{401, "invalid signature", apierror.Credentials},
		{429, "prompt is too long", apierror.RateLimit},
		{502, signature, apierror.ForeignSignature},
		{503, signature, apierror.Outage},
		{400, `{"error":{"code":"context_length_exceeded"}}`, apierror.Tokens},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":` + string(chain.Quote(string(inEnvelope(signature)))) + `}}}`,
			apierror.ForeignSignature},
		{400, "API Error: 400 " + string(inEnvelope(signature)), apierror.ForeignSignature},
		{422, `{"detail":[{"msg":"Field required","input":{"message":"prompt is too long"}}]}`, apierror.Unknown},
		{400, `[{'msg': 'Field required', 'input': 'prompt is too long'}]`, apierror.Unknown},
		{500, `{"error":{"message":"While executing ... raise_exception('System role not supported')\nError: Jinja Exception: Roles must alternate"}}`,
			apierror.RoleOrder},
	} {
		assert.Equal(t, c.want, apierror.Read(c.status, []byte(c.body)).Kind, "%d %s", c.status, c.body)
	}
}

func TestWhatIsFinal(t *testing.T) {
	const aboutAnImage = `"message":"The image in input[3] is invalid."`
	for _, c := range []struct {
		status int
		body   string
		final  apierror.Kind // empty if the error is not final
	}{
		{400, `{"error":{"code":"bio_policy",` + aboutAnImage + `}}`, apierror.Moderation},
		{400, `{"error":{"code":"some_future_policy",` + aboutAnImage + `}}`, apierror.Moderation},
		{400, `Error code: 400 - {'error': {'code': 'content_filter', 'message': 'bad image'}}`, apierror.Moderation},
		{400, `{"error":{"code":"invalid_prompt",` + aboutAnImage + `}}`, apierror.Moderation},
		{400, `{"error_type":"invalid_request","error":{"code":"invalid_prompt",` + aboutAnImage + `}}`, ""},
		{400, `{"error":{"metadata":{"error_type":"refusal"}}}`, apierror.Moderation},
		{400, `{"error":{"code":400,"message":"Provider returned error","metadata":{"error_type":"content_policy_violation"}}}`, apierror.Moderation},
		{400, `{"error":{"type":"invalid_request_error","message":"No.","details":{"error_code":"organization_on_hold"}}}`, apierror.Credentials},
		{400, `{"error":{"type":"invalid_request_error","message":"No.","details":{"error_code":"user_profile_not_billable"}}}`, apierror.Credentials},
		{400, `{"error":{"metadata":{"error_type":"token_limit_exceeded"}}}`, apierror.RateLimit},
		{400, `{"error":{"metadata":{"availability":{}}}}`, apierror.Setting},
		{400, `{"error":{"code":"project_spend_limit_exceeded"}}`, apierror.Credentials},
		{400, `{"error":{"details":{"error_code":"cmek_key_disabled"}}}`, apierror.Credentials},
		{400, `{"error":{"details":{"error_code":"thread_not_found"}}}`, apierror.PreviousResponse},
		{400, `{"error":{"status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}`, apierror.Credentials},
		{400, `{"error":{"status":"FAILED_PRECONDITION"}}`, apierror.Credentials},
		{400, `{"error":{"code":"context_length_exceeded","message":"See our usage guidelines."}}`, ""},
		{400, "Request Header Or Cookie Too Large", apierror.Setting},
		{400, "", ""},
		{400, `{"error":{"message":"Upstream error","responseBody":"{\"code\":\"cyber_policy\"}"}}`, apierror.Moderation},
		{400, `{"error":{"code":"invalid_image","message":"` + strings.Repeat("x ", 3000) + `flagged by our safety system"}}`, apierror.Moderation},
		{400, `{"error":{"type":"budget_exceeded"}}`, apierror.Credentials},
		{400, "acme-9 is not a valid model ID", apierror.Setting},
		{400, "The tool 'check_quota' has no result.", ""},
		{400, "<h1>Bad Request</h1><footer>Copyright</footer>", ""},
		{400, "invalid PNG header", ""},
		{200, `{"code":"server_is_overloaded"}`, apierror.Outage},
		{200, "null", apierror.Outage},
		{403, "The encrypted reasoning could not be verified.", apierror.Credentials},
		{404, "Not Found", apierror.Unknown},
		{404, "Item with id 'rs_1' not found.", ""},
		{200, `{"error":{"code":429,"message":"Provider returned error"}}`, apierror.RateLimit},
		{200, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, apierror.Outage},
		{200, `{"code":"server_error","message":"No."}`, apierror.Outage},
		{200, `{"type":"throttlingException","message":"No."}`, apierror.RateLimit},
		{500, "Timeout while executing the request", apierror.Outage},
		{500, "Roles must alternate", ""},
		{503, "rate limit", apierror.Outage},
	} {
		e := apierror.Read(c.status, []byte(c.body))
		if assert.Equal(t, c.final != "", e.Final, c.body); e.Final {
			assert.Equal(t, c.final, e.Kind, c.body)
		}
	}
}

func TestStructuredCauses(t *testing.T) {
	e := apierror.Read(400, []byte(`{"error":{"message":"No.","details":{"paths":["messages.0.content.1","messages.4.content.2"]}}}`))
	assert.Equal(t, "[{0 1 -1 [content] true} {4 2 -1 [content] true}]", fmt.Sprint(e.Positions))

	e = apierror.Read(400, []byte(`{"error":{"message":"Could not process image","details":{"max_side_length_pixels":1568}}}`))
	assert.Equal(t, "image too wide 1568 true", fmt.Sprint(e.Kind, " ", e.Limit, " ", e.Specific))

	e = apierror.Read(400, []byte(`{"error":{"message":"Provider returned error","metadata":{"error_type":"invalid_image"}}}`))
	assert.Equal(t, "bad medium true", fmt.Sprint(e.Kind, " ", e.Specific))

	e = apierror.Read(400, []byte("context deadline exceeded"))
	assert.Equal(t, "unknown false true", fmt.Sprint(e.Kind, " ", e.Specific, " ", e.Transient))
}

func FuzzRead(f *testing.F) {
	for _, messages := range kinds {
		f.Add(http.StatusBadRequest, inEnvelope(messages[0]))
	}
	f.Fuzz(func(t *testing.T, status int, body []byte) {
		r := apierror.Read(status, body)
		require.NotEmpty(t, r.Kind)
		for _, p := range r.Positions {
			require.GreaterOrEqual(t, min(p.Message-1, p.Block, p.Inner), -1)
		}
		require.GreaterOrEqual(t, min(r.Used, r.Limit), 0)
		require.Equal(t, r, apierror.Read(status, body))
	})
}
