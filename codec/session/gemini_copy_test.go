package session_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session/internal/gemini"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var geminiSamples = []string{"gemini-cli.jsonl", "gemini-cli.json"}

func TestGeminiCopyKeepsBytes(t *testing.T) {
	for _, name := range geminiSamples {
		sample := readSample(t, name)
		want := strings.ReplaceAll(sample, "5d1c7a52-8f0e-4b7a-9c33-2f6e1b0d4a77", "copy")
		copied, updated := openGemini(t, sample).copied(t, "copy"), regexp.MustCompile(`(?m)^  "(lastUpdated|summary)".*\n`)
		assert.Equal(t, strings.TrimSpace(updated.ReplaceAllString(want, "")), strings.TrimSpace(updated.ReplaceAllString(copied, "")))
		assert.NotContains(t, copied, `"lastUpdated": "2026-03-02`)
	}
}

func TestGeminiCopyWithEdits(t *testing.T) {
	for _, name := range geminiSamples {
		s := openGemini(t, readSample(t, name))
		one, two := s.Messages[2].Text("toolCallId"), s.Messages[3].Text("toolCallId")
		short := strings.NewReplacer(one, "1", two, "2", "iVBORw0KGgoAAAANSUhE", "PNG", "What is here?", "Q", "A blue logo.", "A", "Read an image.", "read")
		for edit, c := range map[string]struct {
			edits []store.Edit
			want  string
		}{
			"rewind": {[]store.Edit{drop(1), drop(2), drop(3), drop(4)}, "user: Q"},
			"cut": {
				[]store.Edit{drop(1, replyMessage(textBlock(-1, "cut")), userMessage(textBlock(-1, "on"))), drop(2), drop(3)},
				"user: Q | assistant: cut | user: on | assistant: A",
			},
			"an image becomes a note": {
				[]store.Edit{replace(3, resultMessage(two, "read_file", sameBlock(0), textBlock(1, "note")))},
				"user: Q | assistant: call(1)* call(2) | result 1: logo.png | result 2: read\nnote | assistant: A",
			},
			"a smaller image": {
				[]store.Edit{replace(3, resultMessage(two, "read_file", sameBlock(0), imageBlock(1, "JPEG")))},
				"user: Q | assistant: call(1)* call(2) | result 1: logo.png | result 2: read image(JPEG) | assistant: A",
			},
			"a new id": {
				[]store.Edit{replace(1, replyMessage(callBlock(0, "new", "ls"), sameBlock(1))), replace(2, resultMessage("new", "ls", sameBlock(0)))},
				"user: Q | assistant: call(new)* call(2) | result new: logo.png | result 2: read image(PNG) | assistant: A",
			},
			"a dropped call, and a new result": {
				[]store.Edit{replace(1, replyMessage(sameBlock(0)), resultMessage(one, "ls", textBlock(-1, "other"))), drop(2), drop(3)},
				"user: Q | assistant: call(1)* | result 1: other | assistant: A",
			},
			"tools as text": {
				[]store.Edit{replace(1, replyMessage(textBlock(0, "ls"), textBlock(1, "cat"))), replace(2, userMessage(sameBlock(0))),
					replace(3, userMessage(textBlock(-1, "label"), sameBlock(0), sameBlock(1)))},
				"user: Q | assistant: ls cat | user: logo.png label read image(PNG) | assistant: A",
			},
			"a new opening, and text like a command": {
				[]store.Edit{add(-1, userMessage(textBlock(-1, "first"))), replace(0, userMessage(textBlock(0, "/etc"))), drop(1), drop(2), drop(3)},
				"user: first [message] /etc | assistant: A",
			},
		} {
			t.Run(name+"/"+edit, func(t *testing.T) {
				copied := openGemini(t, s.copied(t, "copy", c.edits...))
				assert.Equal(t, c.want, short.Replace(copied.String()))
				assert.Empty(t, copied.Notes)
			})
		}
	}
}

func TestGeminiCopyChangesBothCopiesOfAResult(t *testing.T) {
	sample := readSample(t, "gemini-cli.jsonl")
	s := openGemini(t, sample)
	copied := s.copied(t, "5d1c7a52-8f0e-4b7a-9c33-2f6e1b0d4a77",
		replace(3, resultMessage(s.Messages[3].Text("toolCallId"), "read_file", textBlock(1, "note"))))
	appended, ok := strings.CutPrefix(copied, sample)
	require.True(t, ok)
	assert.NotContains(t, appended, "inlineData")
	assert.Equal(t, 2, strings.Count(appended, `"output":"note"`))
}

func TestGeminiCountsThePromptsThatItTookBack(t *testing.T) {
	failed := user("x") + "\n" + `{"$rewindTo":"x"}`
	assert.Equal(t, 2, openGemini(t, chat(user("a"), failed, model("b"), failed, failed)).Summary().Failures)
}

func TestGeminiCopyRefuses(t *testing.T) {
	require.ErrorContains(t, openGemini(t, model("b")).Copy(io.Discard, store.Copying{}), "lost its header")
}

func FuzzGeminiCopy(f *testing.F) {
	for _, name := range geminiSamples {
		for _, script := range []string{"01234", "52301", "22222", "31542"} {
			f.Add(readSample(f, name), []byte(script))
		}
	}
	f.Fuzz(func(t *testing.T, content string, script []byte) { checkCopy(t, gemini.Format, content, script) })
}
