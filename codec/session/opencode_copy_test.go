package session_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var anyID = regexp.MustCompile(`(ses|msg|prt)_\w+`)

func TestOpencodeCopyChangesOnlyIDs(t *testing.T) {
	sample := readSample(t, "opencode.json")
	s := openOpencode(t, sample)
	first, second := s.copied(t, "ses_first"), s.copied(t, "ses_second")
	renewed := regexp.MustCompile(anyID.String() + `|"(title|updated)": .*`)
	assert.Equal(t, renewed.ReplaceAllString(sample, "$1"), renewed.ReplaceAllString(first, "$1"))
	assert.Contains(t, first, `"title": "T"`)
	assert.NotContains(t, first, `"updated": 1772442004000`)
	for _, id := range anyID.FindAllString(first, -1) {
		assert.NotContains(t, sample+second, id)
	}
	messages := regexp.MustCompile(`"id": "msg_\w+`).FindAllString(first, -1)
	assert.Len(t, messages, 3)
	assert.True(t, slices.IsSorted(messages))
}

func TestOpencodeCopyWithEdits(t *testing.T) {
	s := openOpencode(t, readSample(t, "opencode.json"))
	short := strings.NewReplacer("toolu_", "", "iVBORw0KGgoAAAANSUhE", "PNG", "What is here?", "Q", "A blue logo.", "A", "Read an image.", "read",
		"List, then look.", "hm")
	failed := store.Message{Role: chain.Result, CallID: "toolu_1", Failed: true, Blocks: []store.Block{textBlock(-1, "lost")}}
	for name, c := range map[string]struct {
		edits []store.Edit
		want  string
	}{
		"rewind": {[]store.Edit{drop(1), drop(2), drop(3), drop(4)}, "user: Q"},
		"cut": {
			[]store.Edit{drop(1, replyMessage(textBlock(-1, "cut")), userMessage(textBlock(-1, "on"))), drop(2), drop(3)},
			"user: Q | assistant: cut | user: on | assistant: A",
		},
		"reasoning as text": {
			[]store.Edit{replace(1, replyMessage(textBlock(0, "hm"), sameBlock(1), sameBlock(2)))},
			"user: Q | assistant: hm call(1) call(2) | result 1: logo.png | result 2: read image(PNG) | assistant: A",
		},
		"an image becomes a note": {
			[]store.Edit{replace(3, resultMessage("toolu_2", "read", sameBlock(0), textBlock(1, "note")))},
			"user: Q | assistant: thinking(hm)* call(1) call(2) | result 1: logo.png | result 2: read\nnote | assistant: A",
		},
		"a smaller image and a new id": {
			[]store.Edit{replace(1, replyMessage(sameBlock(1), callBlock(2, "new", "read"))),
				replace(3, resultMessage("new", "read", sameBlock(0), imageBlock(1, "JPEG")))},
			"user: Q | assistant: call(1) call(new) | result 1: logo.png | result new: read image(JPEG) | assistant: A",
		},
		"a dropped call, and a new result": {
			[]store.Edit{replace(1, replyMessage(sameBlock(1)), failed), drop(2), drop(3)}, "user: Q | assistant: call(1) | result 1!: lost | assistant: A",
		},
		"a dropped result": {
			[]store.Edit{drop(3)},
			"user: Q | assistant: thinking(hm)* call(1) call(2) | result 1: logo.png | result 2!: [Tool execution was interrupted] | assistant: A",
		},
		"tools as text": {
			[]store.Edit{replace(1, replyMessage(textBlock(1, "ls"), textBlock(2, "cat"))), replace(2, userMessage(sameBlock(0))),
				replace(3, userMessage(textBlock(-1, "label"), sameBlock(0), sameBlock(1)))},
			"user: Q | assistant: ls cat | user: logo.png label read image(PNG) | assistant: A",
		},
		"a new opening": {[]store.Edit{add(-1, userMessage(textBlock(-1, "first"))), drop(0), drop(1), drop(2), drop(3)}, "user: first | assistant: A"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, short.Replace(history(t, s.copied(t, "ses_2", c.edits...))))
		})
	}
}

func TestOpencodeCopySplitsSteps(t *testing.T) {
	s := openOpencode(t, export(prompt("a"), reply("b", done, step, tool("1", completed), step, text("b"))))
	copied := s.copied(t, "ses_2", replace(1, replyMessage(textBlock(0, "ls"))), replace(2, userMessage(sameBlock(0))))
	assert.Equal(t, "user: a | assistant: ls | user: ok | assistant: b", history(t, copied))
}

func TestOpencodeCopyOfCompaction(t *testing.T) {
	for name, c := range map[string]struct {
		edits []store.Edit
		want  string
		hides bool
	}{
		"no edit": {nil, "user: K | assistant: S | user: c | assistant: d | user: e | assistant: f", true},
		"a new tail": {
			[]store.Edit{drop(2, userMessage(textBlock(-1, "x")))}, "user: K | assistant: S | user: x | assistant: d | user: e | assistant: f", true,
		},
		"no tail":    {[]store.Edit{drop(2), drop(3)}, "user: K | assistant: S | user: e | assistant: f", true},
		"no summary": {[]store.Edit{drop(0), drop(1)}, "user: c | assistant: d | user: e | assistant: f", false},
		"a changed prompt": {
			[]store.Edit{replace(0, userMessage(textBlock(0, "x"))), drop(4), drop(5)}, "user: x | assistant: S | user: c | assistant: d", false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			copied := openOpencode(t, compacted).copied(t, "ses_2", c.edits...)
			assert.Equal(t, c.want, history(t, copied))
			assert.Equal(t, c.hides, strings.Contains(copied, `"text": "a"`))
		})
	}
}

func TestOpencodeCopyLeavesOutACompactionThatFailed(t *testing.T) {
	s := openOpencode(t, export(prompt("a"), reply("b", done), prompt("c"), reply("d", refused),
		prompt("k", `{"type":"compaction"}`), reply("S", refused+`,"summary":true,"parentID":"k"`)))
	assert.Equal(t, "user: a | assistant: b | user: c", history(t, s.copied(t, "ses_2")))
}

func FuzzOpencodeCopy(f *testing.F) {
	for _, content := range []string{readSample(f, "opencode.json"), compacted} {
		for _, script := range []string{"012345", "523014", "222222", "315420", "004400"} {
			f.Add(content, []byte(script))
		}
	}
	f.Fuzz(func(t *testing.T, content string, script []byte) { checkCopy(t, opencode.Format, content, script) })
}
