package providertest_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/provider/providertest"
)

// Each of these request bodies has 8 bytes of text and two images: 2,002 tokens.
const (
	gif = "R0lGODlhAQABAAAAACw="

	claudeImage   = `{"type":"image","source":{"type":"base64","media_type":"image/gif","data":"` + gif + `"}}`
	claudeBody    = `{"system":"1234","messages":[{"role":"user","content":[{"type":"text","text":"5678"},` + claudeImage + `,` + claudeImage + `]}]}`
	converseImage = `{"image":{"format":"gif","source":{"bytes":"` + gif + `"}}}`
	converseBody  = `{"messages":[{"role":"user","content":[{"text":"12345678"},` + converseImage + `,` + converseImage + `]}]}`
	chatImage     = `{"type":"image_url","image_url":{"url":"data:image/gif;base64,` + gif + `"}}`
	chatBody      = `{"messages":[{"role":"user","content":[{"type":"text","text":"12345678"},` + chatImage + `,` + chatImage + `]}]}`
	inputImage    = `{"type":"input_image","image_url":"data:image/gif;base64,` + gif + `"}`
	responsesBody = `{"stream":true,"instructions":"12345678","input":[{"role":"user","content":[` + inputImage + `,` + inputImage + `]}]}`
	geminiBody    = `{"contents":[{"parts":[{"text":"12345678"},{"inline_data":{"mime_type":"image/gif","data":"` + gif + `"}},` +
		`{"file_data":{"mime_type":"image/gif"}}]}]}`
	stepImage  = `{"type":"image","mime_type":"image/gif","data":"` + gif + `"}`
	stepsBody  = `{"system_instruction":"12345678","input":[{"type":"user_input","content":[` + stepImage + `,` + stepImage + `]}]}`
	ollamaBody = `{"model":"m","messages":[{"role":"user","content":"12345678","images":["` + gif + `","` + gif + `"]}]}`
)

func TestLimits(t *testing.T) {
	const (
		anyBytes, anyImages        = "413 .*Request Entity Too Large", `400 .*maximum number of images \(1\)`
		claudeBytes, claudeImages  = "413 .*exceeds the maximum size.*request_too_large", `400 .*0 document pages \+ 2 images > 1`
		bedrockLong, bedrockImages = "400 .*Input is too long", `400 .*too many images and documents: 2 \+ 0 > 1`
		geminiBytes, geminiTokens  = `400 .*exceeds the limit: \d+ bytes`, `400 .*count \(2002\) exceeds .* \(2001\)`
	)
	for _, test := range []struct{ path, body, bytes, images, tokens string }{
		{"/v1/messages", claudeBody, claudeBytes, claudeImages, "400 .*prompt is too long: 2002 tokens > 2001 maximum"},
		{"/v1/models/claude:rawPredict", claudeBody, claudeBytes, claudeImages, "413 .*Prompt is too long"},
		{"/model/m/invoke", claudeBody, bedrockLong, bedrockImages, bedrockLong},
		{"/model/m/converse-stream", converseBody, bedrockLong, bedrockImages, bedrockLong},
		{"/v1/chat/completions", chatBody, anyBytes, anyImages, "400 .*context_length_exceeded.*is 2001 tokens.*resulted in 2002 tokens"},
		{"/v1/agents/completions", chatBody, anyBytes, anyImages, "400 .*too large for model with 2001 maximum"},
		{"/v1/responses", responsesBody, anyBytes, anyImages, "(?s)200 .*event: error.*context_length_exceeded.*exceeds the context window.*response.failed"},
		{"/v1/responses", strings.Replace(responsesBody, "true", "false", 1), anyBytes, anyImages, "400 .*context_length_exceeded"},
		{"/v1/models/m:generateContent", geminiBody, geminiBytes, anyImages, geminiTokens},
		{"/v1internal:generateContent", `{"request":` + geminiBody + `}`, geminiBytes, anyImages, geminiTokens},
		{"/v1beta/interactions", stepsBody, geminiBytes, anyImages, geminiTokens},
		{"/api/chat", ollamaBody, anyBytes, anyImages, "400 .*exceeded max context length by 1 tokens"},
	} {
		t.Run(test.path, func(t *testing.T) {
			server := newServer(t)
			for _, step := range []struct {
				limits       providertest.Limits
				want, breaks string
			}{
				{providertest.Limits{Bytes: len(test.body), Images: 2, Tokens: 2002}, "200 ", ""},
				{providertest.Limits{Bytes: len(test.body) - 1, Images: 1}, test.bytes, "limit/bytes limit/images"},
				{providertest.Limits{Images: 1, Tokens: 1}, test.images, "limit/images limit/tokens"},
				{providertest.Limits{Tokens: 2001}, test.tokens, "limit/tokens"},
			} {
				server.SetLimits(step.limits)
				status, _, text := post(t, server, test.path, test.body)
				assert.Regexp(t, "^"+step.want, fmt.Sprint(status, " ", strings.ReplaceAll(text, `\u003e`, ">")))
				requests := server.Requests()
				assertBreaks(t, requests[len(requests)-1].Err, strings.Fields(step.breaks)...)
			}
		})
	}
}

func TestCounts(t *testing.T) {
	invoked := `{"input":{"invokeModel":{"body":"` + base64.StdEncoding.EncodeToString([]byte(claudeBody)) + `"}}}`
	for _, test := range []struct{ path, body, want string }{
		{"/v1/messages/count_tokens", claudeBody, `{"input_tokens":2002}`},
		{"/v1/models/count-tokens:rawPredict", claudeBody, `{"input_tokens":2002}`},
		{"/v1/responses/input_tokens", responsesBody, `{"object":"response.input_tokens","input_tokens":2002}`},
		{"/v1/models/m:countTokens", geminiBody, `{"totalTokens":2002}`},
		{"/v1/models/m:countTokens", `{"generateContentRequest":` + geminiBody + `}`, `{"totalTokens":2002}`},
		{"/model/m/count-tokens", `{"input":{"converse":` + converseBody + `}}`, `{"inputTokens":2002}`},
		{"/model/m/count-tokens", invoked, `{"inputTokens":2002}`},
		// The arguments count as 16 bytes of text whatever their members are called. The signature and the PDF do not count.
		{"/v1/models/m:countTokens", `{"contents":[
			{"parts":[{"inlineData":{"data":"JVBERi0xLjcK"}}]},
			{"role":"model","parts":[{"function_call":{"name":"ls","args":{"type":"image"}},"thoughtSignature":"c2lnbmVk"}]},
			{"parts":[{"functionResponse":{"name":"ls"}}]}]}`, `{"totalTokens":5}`},
	} {
		t.Run(test.path, func(t *testing.T) {
			server := newServer(t)
			server.SetLimits(providertest.Limits{Tokens: 1})
			status, _, text := post(t, server, test.path, test.body)
			assert.Equal(t, http.StatusOK, status)
			assert.JSONEq(t, test.want, text)
		})
	}
}

func TestCountsAndAgentsAreJudgedAsTheirFormat(t *testing.T) {
	for _, test := range []struct{ path, body, breaks string }{
		{"/v1/responses/input_tokens", `{"input":[{"type":"function_call","call_id":"c","name":"f"}]}`, "responses/unanswered-call"},
		{"/v1/models/m:countTokens", `{"contents":[{"parts":[]}]}`, "gemini/empty-parts"},
		{"/v1/models/m:countTokens", `{"generate_content_request":{"contents":[{"parts":[]}]}}`, "gemini/empty-parts"},
		{"/model/m/count-tokens", `{"input":{"converse":{"messages":[{"role":"user"}]}}}`, "bedrock/empty-content"},
		{"/model/m/count-tokens", `{"input":{"invokeModel":{"body":"!"}}}`, "any/invalid-json"},
		{"/model/m/count-tokens", `{}`, "bedrock/count-input"},
		{"/v1/agents/completions", `{"messages":[{"role":"assistant","content":"a"}]}`, "mistral/last-role"},
	} {
		assertBreaks(t, providertest.Check("http://localhost"+test.path, []byte(test.body)), test.breaks)
	}
}
