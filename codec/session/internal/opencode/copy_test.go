package opencode_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
	ft "github.com/turnwash/turnwash/codec/session/internal/formattest"
	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var anyID = regexp.MustCompile(`(ses|msg|prt)_\w+`)

func TestCopyChangesOnlyIDs(t *testing.T) {
	sample := ft.Sample(t, "opencode.json")
	s := open(t, sample)
	first, second := s.Copied(t, "ses_first"), s.Copied(t, "ses_second")
	assert.Equal(t, anyID.ReplaceAllString(sample, "$1"), anyID.ReplaceAllString(first, "$1"))
	for _, id := range anyID.FindAllString(first, -1) {
		assert.NotContains(t, sample+second, id)
	}
	messages := regexp.MustCompile(`"id": "msg_\w+`).FindAllString(first, -1)
	assert.Len(t, messages, 3)
	assert.True(t, slices.IsSorted(messages))
}

func TestCopyWithEdits(t *testing.T) {
	s := open(t, ft.Sample(t, "opencode.json"))
	short := strings.NewReplacer("toolu_", "", "iVBORw0KGgoAAAANSUhE", "PNG", "What is here?", "Q", "A blue logo.", "A", "Read an image.", "read", "List, then look.", "hm")
	failed := store.Message{Role: chain.Result, CallID: "toolu_1", Failed: true, Blocks: []store.Block{ft.Text(-1, "lost")}}
	for name, c := range map[string]struct {
		edits []store.Edit
		want  string
	}{
		"rewind": {[]store.Edit{ft.Drop(1), ft.Drop(2), ft.Drop(3), ft.Drop(4)}, "user: Q"},
		"cut":    {[]store.Edit{ft.Drop(1, ft.Reply(ft.Text(-1, "cut")), ft.User(ft.Text(-1, "on"))), ft.Drop(2), ft.Drop(3)}, "user: Q | assistant: cut | user: on | assistant: A"},
		"reasoning as text": {
			[]store.Edit{ft.Replace(1, ft.Reply(ft.Text(0, "hm"), ft.Same(1), ft.Same(2)))},
			"user: Q | assistant: hm call(1) call(2) | result 1: logo.png | result 2: read image(PNG) | assistant: A",
		},
		"an image becomes a note": {
			[]store.Edit{ft.Replace(3, ft.Result("toolu_2", "read", ft.Same(0), ft.Text(1, "note")))},
			"user: Q | assistant: thinking(hm)* call(1) call(2) | result 1: logo.png | result 2: read\nnote | assistant: A",
		},
		"a smaller image and a new id": {
			[]store.Edit{ft.Replace(1, ft.Reply(ft.Same(1), ft.Call(2, "new", "read"))), ft.Replace(3, ft.Result("new", "read", ft.Same(0), ft.Image(1, "JPEG")))},
			"user: Q | assistant: call(1) call(new) | result 1: logo.png | result new: read image(JPEG) | assistant: A",
		},
		"a dropped call, and a new result": {
			[]store.Edit{ft.Replace(1, ft.Reply(ft.Same(1)), failed), ft.Drop(2), ft.Drop(3)}, "user: Q | assistant: call(1) | result 1!: lost | assistant: A",
		},
		"a dropped result": {
			[]store.Edit{ft.Drop(3)}, "user: Q | assistant: thinking(hm)* call(1) call(2) | result 1: logo.png | result 2!: [Tool execution was interrupted] | assistant: A",
		},
		"tools as text": {
			[]store.Edit{ft.Replace(1, ft.Reply(ft.Text(1, "ls"), ft.Text(2, "cat"))), ft.Replace(2, ft.User(ft.Same(0))), ft.Replace(3, ft.User(ft.Text(-1, "label"), ft.Same(0), ft.Same(1)))},
			"user: Q | assistant: ls cat | user: logo.png label read image(PNG) | assistant: A",
		},
		"a new opening": {[]store.Edit{ft.Add(-1, ft.User(ft.Text(-1, "first"))), ft.Drop(0), ft.Drop(1), ft.Drop(2), ft.Drop(3)}, "user: first | assistant: A"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, short.Replace(history(t, s.Copied(t, "ses_2", c.edits...))))
		})
	}
}

func TestCopySplitsSteps(t *testing.T) {
	s := open(t, export(prompt("a"), reply("b", done, step, tool("1", completed), step, text("b"))))
	copied := s.Copied(t, "ses_2", ft.Replace(1, ft.Reply(ft.Text(0, "ls"))), ft.Replace(2, ft.User(ft.Same(0))))
	assert.Equal(t, "user: a | assistant: ls | user: ok | assistant: b", history(t, copied))
}

func TestCopyOfCompaction(t *testing.T) {
	for name, c := range map[string]struct {
		edits []store.Edit
		want  string
		hides bool
	}{
		"no edit":          {nil, "user: K | assistant: S | user: c | assistant: d | user: e | assistant: f", true},
		"a new tail":       {[]store.Edit{ft.Drop(2, ft.User(ft.Text(-1, "x")))}, "user: K | assistant: S | user: x | assistant: d | user: e | assistant: f", true},
		"no tail":          {[]store.Edit{ft.Drop(2), ft.Drop(3)}, "user: K | assistant: S | user: e | assistant: f", true},
		"no summary":       {[]store.Edit{ft.Drop(0), ft.Drop(1)}, "user: c | assistant: d | user: e | assistant: f", false},
		"a changed prompt": {[]store.Edit{ft.Replace(0, ft.User(ft.Text(0, "x"))), ft.Drop(4), ft.Drop(5)}, "user: x | assistant: S | user: c | assistant: d", false},
	} {
		t.Run(name, func(t *testing.T) {
			copied := open(t, compacted).Copied(t, "ses_2", c.edits...)
			assert.Equal(t, c.want, history(t, copied))
			assert.Equal(t, c.hides, strings.Contains(copied, `"text": "a"`))
		})
	}
}

func TestCopyLeavesOutACompactionThatFailed(t *testing.T) {
	s := open(t, export(prompt("a"), reply("b", done), prompt("c"), reply("d", refused),
		prompt("k", `{"type":"compaction"}`), reply("S", refused+`,"summary":true,"parentID":"k"`)))
	assert.Equal(t, "user: a | assistant: b | user: c", history(t, s.Copied(t, "ses_2")))
}

func FuzzCopy(f *testing.F) {
	for _, content := range []string{ft.Sample(f, "opencode.json"), compacted} {
		for _, script := range []string{"012345", "523014", "222222", "315420", "004400"} {
			f.Add(content, []byte(script))
		}
	}
	f.Fuzz(func(t *testing.T, content string, script []byte) { ft.FuzzCopy(t, opencode.Format, content, script) })
}
