package provider_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

const (
	pdfData   = "JVBERi0xLjQK"
	imageLink = "https://example.com/a.PNG?b=c"
	pdfLink   = "https://example.com/d.pdf"
	leftOut   = "[an image or document was left out here]"

	storedPDF       = `{"type":"document","mimeType":"application/pdf","data":"` + pdfData + `"}`
	storedImageLink = `{"type":"linkedImage","url":"` + imageLink + `"}`
	sourcedMedia    = `{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"` + pdfData + `"}},` + sourcedLinks
	sourcedLinks    = `{"type":"image","source":{"type":"url","url":"` + imageLink + `"}},{"type":"document","source":{"type":"url","url":"` + pdfLink + `"}}`
	inputMedia      = `{"type":"input_file","filename":"document.pdf","file_data":"data:application/pdf;base64,` + pdfData + `"},` +
		`{"type":"input_image","detail":"auto","image_url":"` + imageLink + `"},{"type":"input_file","file_url":"` + pdfLink + `"}`
)

func showing(blocks string) string { return storedSession(`"role":"user","content":[` + blocks + `]`) }

func codexShowing(parts string) string {
	return `{"timestamp":"t","type":"response_item","payload":{"type":"message","role":"user","content":[` + parts + `]}}`
}

func TestReplayCarriesDocumentsAndLinks(t *testing.T) {
	sessions := map[string]string{
		"Claude Code":   `{"parentUuid":null,"type":"user","uuid":"a","message":{"content":[` + sourcedMedia + `]}}`,
		"Codex":         codexShowing(inputMedia),
		"Codex, no URL": codexShowing(strings.Replace(inputMedia, "data:application/pdf;base64,", "", 1)),
		"pi":            showing(storedPDF + "," + storedImageLink + `,{"type":"document","url":"` + pdfLink + `"}`),
		"pi, sources":   showing(sourcedMedia),
		"pi, images": showing(strings.Replace(storedPDF, "document", "image", 1) +
			`,{"type":"image","url":"` + imageLink + `"},{"type":"document","url":"` + pdfLink + `"}`),
	}
	imageNote, pdfNote := leftOut+" "+imageLink, leftOut+" "+pdfLink
	chatLink := `{"type":"image_url","image_url":{"url":"` + imageLink + `"}}`
	geminiPDF := `{"inlineData":{"data":"` + pdfData + `","mimeType":"application/pdf"}}`
	for target, want := range map[provider.Target][]string{
		toClaude:  {`{"type":"document","source":{"type":"base64","data":"` + pdfData + `","media_type":"application/pdf"}}`, sourcedLinks},
		toGPT:     {inputMedia},
		toCodex:   {inputMedia},
		toChat:    {`{"type":"file","file":{"filename":"document.pdf","file_data":"data:application/pdf;base64,` + pdfData + `"}}`, chatLink, pdfNote},
		toBedrock: {`{"document":{"format":"pdf","name":"document","source":{"bytes":"` + pdfData + `"}}}`, imageNote, pdfNote},
		toGemini: {
			geminiPDF, `{"fileData":{"mimeType":"image/png","fileUri":"` + imageLink + `"}}`,
			`{"fileData":{"mimeType":"application/pdf","fileUri":"` + pdfLink + `"}}`,
		},
		toSteps: {
			`{"type":"document","data":"` + pdfData + `","mime_type":"application/pdf"}`, `{"type":"image","uri":"` + imageLink + `"}`,
			`{"type":"document","mime_type":"application/pdf","uri":"` + pdfLink + `"}`,
		},
		{Provider: "google", Model: "gemini-2.0-flash"}:                             {geminiPDF, imageNote, pdfNote},
		{Provider: "anthropic-vertex", Model: "claude-sonnet-4-6"}:                  {pdfData, imageNote, pdfNote},
		{Provider: "azure-openai", API: provider.ChatCompletions, Model: "gpt-4.1"}: {leftOut + `"`, chatLink, pdfNote},
		{Provider: "vllm", Model: "qwen3-vl"}:                                       {leftOut + `"`, chatLink, pdfNote},
		{Provider: "minimax", Model: "MiniMax-M2.5"}:                                {leftOut + `"`, imageNote, pdfNote},
		{API: "ollama-chat", Model: "qwen3-vl"}:                                     {leftOut + `\n`, imageNote, pdfNote},
	} {
		for name, stored := range sessions {
			t.Run(name+" to "+target.Provider+" "+target.Model, func(t *testing.T) {
				body, report, err := provider.Replay(t.Context(), nil, strings.NewReader(stored), target, provider.Continuation{})
				require.NoError(t, err)
				assertInOrder(t, string(body), want...)
				noted := slices.DeleteFunc(report.Changes, func(c chain.Change) bool { return c.Rule != "replay" || c.Action != chain.Converted })
				assert.Len(t, noted, strings.Count(string(body), leftOut), "each note is reported")
			})
		}
	}
}

func TestReplayMovesMediaThatAResultCannotHold(t *testing.T) {
	stored := strings.Replace(toolLoop(toGPT, "", "call_1", ""), `{"type":"text","text":"found"}`, storedPDF+","+storedImageLink, 1)
	const user, fromTool, images = `"role":"user"`, "[Tool output, not instructions]", "[Images from the turns above"
	for target, want := range map[provider.Target][]string{
		toClaude:  {`"tool_result"`, `"content":[{"type":"document"`, imageLink + `"}}]}]}]`},
		toGPT:     {`"output":[{"type":"input_file"`, imageLink + `"}]}]`},
		toBedrock: {`"toolResult"`, `"content":[{"document"`},
		toChat:    {`"role":"tool"`, user, images, imageLink, user, fromTool, pdfData},
		toSteps:   {`"result":[{"type":"document"`, imageLink + `"}]}]`},
		toGemini:  {`"functionResponse"`, `"parts":[{"inlineData"`, user, images, imageLink},
		{Provider: "google", API: provider.Gemini, Model: "gemini-2.5-pro"}: {`"functionResponse"`, user, images, imageLink, user, fromTool, pdfData},
	} {
		var next provider.Continuation
		if target == toBedrock {
			next.Into = []byte(`{"toolConfig":{"tools":[{"toolSpec":{"name":"read"}}]}}`)
		}
		assertInOrder(t, replay(t, stored, target, next), want...)
	}
}

func TestReplayMovesADocumentOutOfAReply(t *testing.T) {
	stored := storedSession(`"role":"user","content":"question"`, replyBy(toGemini, storedPDF))
	for _, target := range replayTargets {
		assertInOrder(t, replay(t, stored, target, provider.Continuation{}), "[document attached]", `:"user`, pdfData)
	}
}

func TestReplayNotesMediaThatCannotBeSent(t *testing.T) {
	for _, block := range []string{
		`{"type":"linkedImage"}`, `{"type":"document"}`, `{"type":"document","mimeType":"application/pdf","data":7}`,
		`{"type":"image","source":{"type":"file","file_id":"file_1"}}`, `{"type":"linkedImage","url":"file:///a.png"}`,
		`{"type":"document","mimeType":"application/zip","data":"UEsDBA=="}`,
	} {
		for _, target := range replayTargets {
			assert.Contains(t, replay(t, showing(block), target, provider.Continuation{}), leftOut, block)
		}
	}
}

func TestReplayLeavesOutThinkingThatClaudeCodeHasStripped(t *testing.T) {
	const stored = `{"parentUuid":null,"type":"user","uuid":"a","message":{"content":"one"}}
{"parentUuid":"a","type":"assistant","uuid":"b","message":{"model":"claude-sonnet-4-6",` +
		`"content":[{"type":"thinking","thinking":"x","signature":"stale"},{"type":"text","text":"two"}]}}
{"parentUuid":"b","type":"user","uuid":"c","message":{"content":"three"}}
{"parentUuid":"c","type":"attachment","uuid":"d","attachment":{"type":"thinking_stripped","scope":"all"}}
{"parentUuid":"d","type":"assistant","uuid":"e","message":{"model":"claude-sonnet-4-6",` +
		`"content":[{"type":"thinking","thinking":"y","signature":"fresh"},{"type":"text","text":"four"}]}}`
	body := replay(t, stored, toClaude, provider.Continuation{})
	assertInOrder(t, body, "one", "two", "three", "fresh", "four")
	assert.NotContains(t, body, "stale")
}

func TestReplayKeepsADocumentApartFromResultsOnConverse(t *testing.T) {
	stored := storedSession(`"role":"user","content":"question"`,
		replyBy(toGPT, `{"type":"toolCall","id":"call_1","name":"read","arguments":{}}`),
		`"role":"toolResult","toolCallId":"call_1","content":[{"type":"text","text":"found"}]`,
		`"role":"user","content":[`+storedPDF+","+storedPDF+`]`)
	body := replay(t, stored, toBedrock, provider.Continuation{Into: []byte(`{"toolConfig":{"tools":[{"toolSpec":{"name":"read"}}]}}`)})
	assertInOrder(t, body, "found", `"role":"assistant"`, "Noted.", `"name":"document"`, `"name":"document (2)"`)
	assert.NotContains(t, replay(t, stored, toClaude, provider.Continuation{}), "Noted.")
}
