package apierror_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider/internal/apierror"
)

func coded(code, message string) []byte {
	return []byte(`{"error":{"code":"` + code + `","message":` + strconv.Quote(message) + `}}`)
}

func TestACodeIsFinalByItsOwnWords(t *testing.T) {
	for kind, codes := range map[apierror.Kind][]string{
		apierror.Moderation: {
			"content_blocked", "spii", "recitation", "language", "image_other", "ip_infringement_suspect", "faq_rule_blocked",
			"InputImageSensitiveContentDetected", "Guardrail.Intervened", "prompt-flagged", "ResponsibleAIPolicyViolation", "tos_violation",
		},
		apierror.Credentials: {"user_profile_not_billable", "AccountSuspended", "organization_on_hold"},
		apierror.ModelOutput: {"malformed_function_call", "too_many_tool_calls", "tool_use_failed"},
	} {
		for _, code := range codes {
			e := apierror.Read(400, coded(code, "The image in messages[1] is invalid."))
			assert.True(t, e.Final, code)
			assert.Equal(t, kind, e.Kind, code)
		}
	}
	for _, code := range []string{"compaction_block_misplaced", "invalid_content_block", "extra_forbidden", "schema_violation", "invalid_charset"} {
		assert.False(t, apierror.Read(400, coded(code, "No.")).Final, code)
	}
}

func TestErrorsThatAreNotAboutTheHistory(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		kind    apierror.Kind
	}{
		{409, "The image is invalid.", apierror.Outage},
		{499, "The request was cancelled.", apierror.Outage},
		{418, "No.", apierror.Unknown},
		{400, "Input blocked: the image shows a real person.", apierror.Moderation},
		{400, "Request is missing the x-acme-session header.", apierror.Setting},
		{400, "missing Editor-Version header for IDE auth", apierror.Setting},
		{400, "Missing x-session-id", apierror.Setting},
		{400, "Your account is not in good standing.", apierror.Credentials},
		{400, "This organization has been disabled.", apierror.Credentials},
		{400, "The model produced an invalid sequence as part of ToolUse.", apierror.ModelOutput},
		{400, "Failed to call a function. Please adjust your prompt.", apierror.ModelOutput},
		{400, "Invalid 'temperature': decimal below minimum value. Expected a value >= 0, but got -1 instead.", apierror.Setting},
		{400, "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got -5 instead.", apierror.Setting},
		{404, "The model `omni-moderation-9` does not exist or you do not have access to it.", apierror.Setting},
		{404, "Publisher Model `projects/p/models/gemini-9.5-safety` was not found or your project has no access.", apierror.Setting},
		{404, "The API deployment for this resource does not exist. If you created it just now, please wait a moment.", apierror.Setting},
		{400, "Unknown model: x. See the usage policies.", apierror.Setting},
	} {
		e := apierror.Read(c.status, coded("invalid_request", c.message))
		assert.True(t, e.Final, c.message)
		assert.Equal(t, c.kind, e.Kind, c.message)
	}
}

func TestAWrappedErrorDecides(t *testing.T) {
	assert.Equal(t, apierror.Credentials, apierror.Read(400, coded("FAILED_PRECONDITION", "Not in your area.")).Kind)
	for _, inner := range []string{`{"error":{"message":"Prompt is too long"}}`, "Prompt is too long"} {
		e := apierror.Read(400, coded("FAILED_PRECONDITION", inner))
		assert.Equal(t, apierror.Tokens, e.Kind)
		assert.False(t, e.Final)
	}
}

func TestTheLimitOnTheAnswerIsRead(t *testing.T) {
	for message, want := range map[string]int{
		"max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens for claude-x":                                 64000,
		"max_tokens is too large: 32000. This model supports at most 16384 completion tokens, whereas you provided 32000.":              16384,
		"Invalid max_tokens value, the valid range of max_tokens is [1, 8192]":                                                          8192,
		"it has a maxOutputTokens value of 99999 but the supported range is from 1 (inclusive) to 65537 (exclusive).":                   65536,
		"The maximum tokens you requested exceeds the model limit of 4096. Try again with a lower value.":                               4096,
		"`max_tokens` must be less than or equal to `32768`, the maximum value is less than the `context_window` for this model":        32768,
		"input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000":                                                   11760,
		"maximum context length is 32768 tokens. However, you requested 40000 tokens (8000 in the messages, 32000 in the completion).":  24768,
		"maximum context length is 32768 tokens. However, you requested 72000 tokens (8000 in the messages, 64000 in the completion).":  24768,
		"'max_tokens' is too large: 32000. This model's maximum context length is 40960 tokens and your request has 20000 input tokens": 20960,
	} {
		assert.Contains(t, apierror.Read(400, coded("", message)).OutputLimits, want, message)
	}
}

func TestThePartOfASchemaIsRead(t *testing.T) {
	const gemini = "tools[0].function_declarations[1].parameters"
	for message, want := range map[string][]apierror.SchemaPart{
		gemini + ".properties[paths].items: missing field.\n" + gemini + ".properties[url].format: only 'enum' is supported for STRING type": {
			{Keyword: "items", Property: "paths"}, {Keyword: "format", Property: "url"},
		},
		`Invalid JSON payload received. Unknown name "const" at '` + gemini + `.properties[0].value': Cannot find field.`: {
			{Keyword: "const"},
		},
		gemini + ".properties: should be non-empty for OBJECT type":                                       {{Keyword: "properties"}},
		"Invalid schema for function 'f': In context=('properties', 'ids'), array schema missing items.":  {{Keyword: "items", Property: "ids"}},
		"Invalid schema for function 'f': In context=('properties', 'url'), 'uri' is not a valid format.": {{Keyword: "format", Property: "url"}},
		"tools.5.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level": {
			{Keyword: "oneOf", Property: "."}, {Keyword: "allOf", Property: "."}, {Keyword: "anyOf", Property: "."},
		},
		"Invalid schema for response_format 'r': 'default' is not permitted.": nil,
	} {
		assert.Equal(t, want, apierror.Read(400, coded("", message)).Schema, message)
	}
}

func TestASafetyVerdictIsFinalInAnyMember(t *testing.T) {
	for _, body := range []string{
		`{"promptFeedback":{"blockReason":"SAFETY"}}`,
		`{"error":{"message":"No.","innererror":{"results":{"a":{"filtered":true}}}}}`,
		`{"error":{"message":"No.","category":"self_harm"}}`,
		`{"error_description":"Blocked by safety policy"}`,
		`{"error":{"message":"Rejected: 'content_policy'"}}`,
		`<html><p>Stopped by content safety</p></html>`,
	} {
		e := apierror.Read(400, []byte(body))
		assert.True(t, e.Final, body)
		assert.Equal(t, apierror.Moderation, e.Kind, body)
	}
	assert.False(t, apierror.Read(400, []byte(`{"error":{"message":"No.","filtered":false}}`)).Final)
}
