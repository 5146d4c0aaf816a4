package gemini_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ft "github.com/turnwash/turnwash/codec/session/internal/formattest"
	"github.com/turnwash/turnwash/codec/session/internal/gemini"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var samples = []string{"gemini-cli.jsonl", "gemini-cli.json"}

func TestCopyKeepsBytes(t *testing.T) {
	for _, name := range samples {
		sample := ft.Sample(t, name)
		want := strings.ReplaceAll(sample, "5d1c7a52-8f0e-4b7a-9c33-2f6e1b0d4a77", "copy")
		assert.Equal(t, strings.TrimSpace(want), strings.TrimSpace(open(t, sample).Copied(t, "copy")))
	}
}

func TestCopyWithEdits(t *testing.T) {
	for _, name := range samples {
		s := open(t, ft.Sample(t, name))
		one, two := s.Messages[2].Text("toolCallId"), s.Messages[3].Text("toolCallId")
		short := strings.NewReplacer(one, "1", two, "2", "iVBORw0KGgoAAAANSUhE", "PNG", "What is here?", "Q", "A blue logo.", "A", "Read an image.", "read")
		for edit, c := range map[string]struct {
			edits []store.Edit
			want  string
		}{
			"rewind": {[]store.Edit{ft.Drop(1), ft.Drop(2), ft.Drop(3), ft.Drop(4)}, "user: Q"},
			"cut":    {[]store.Edit{ft.Drop(1, ft.Reply(ft.Text(-1, "cut")), ft.User(ft.Text(-1, "on"))), ft.Drop(2), ft.Drop(3)}, "user: Q | assistant: cut | user: on | assistant: A"},
			"an image becomes a note": {
				[]store.Edit{ft.Replace(3, ft.Result(two, "read_file", ft.Same(0), ft.Text(1, "note")))},
				"user: Q | assistant: call(1)* call(2) | result 1: logo.png | result 2: read\nnote | assistant: A",
			},
			"a smaller image": {
				[]store.Edit{ft.Replace(3, ft.Result(two, "read_file", ft.Same(0), ft.Image(1, "JPEG")))},
				"user: Q | assistant: call(1)* call(2) | result 1: logo.png | result 2: read image(JPEG) | assistant: A",
			},
			"a new id": {
				[]store.Edit{ft.Replace(1, ft.Reply(ft.Call(0, "new", "ls"), ft.Same(1))), ft.Replace(2, ft.Result("new", "ls", ft.Same(0)))},
				"user: Q | assistant: call(new)* call(2) | result new: logo.png | result 2: read image(PNG) | assistant: A",
			},
			"a dropped call, and a new result": {
				[]store.Edit{ft.Replace(1, ft.Reply(ft.Same(0)), ft.Result(one, "ls", ft.Text(-1, "other"))), ft.Drop(2), ft.Drop(3)},
				"user: Q | assistant: call(1)* | result 1: other | assistant: A",
			},
			"tools as text": {
				[]store.Edit{ft.Replace(1, ft.Reply(ft.Text(0, "ls"), ft.Text(1, "cat"))), ft.Replace(2, ft.User(ft.Same(0))), ft.Replace(3, ft.User(ft.Text(-1, "label"), ft.Same(0), ft.Same(1)))},
				"user: Q | assistant: ls cat | user: logo.png label read image(PNG) | assistant: A",
			},
			"a new opening, and text like a command": {
				[]store.Edit{ft.Add(-1, ft.User(ft.Text(-1, "first"))), ft.Replace(0, ft.User(ft.Text(0, "/etc"))), ft.Drop(1), ft.Drop(2), ft.Drop(3)},
				"user: first [message] /etc | assistant: A",
			},
		} {
			t.Run(name+"/"+edit, func(t *testing.T) {
				copied := open(t, s.Copied(t, "copy", c.edits...))
				assert.Equal(t, c.want, short.Replace(copied.String()))
				assert.Empty(t, copied.Notes)
			})
		}
	}
}

func TestCopyChangesBothCopiesOfAResult(t *testing.T) {
	sample := ft.Sample(t, "gemini-cli.jsonl")
	s := open(t, sample)
	copied := s.Copied(t, "5d1c7a52-8f0e-4b7a-9c33-2f6e1b0d4a77", ft.Replace(3, ft.Result(s.Messages[3].Text("toolCallId"), "read_file", ft.Text(1, "note"))))
	appended, ok := strings.CutPrefix(copied, sample)
	require.True(t, ok)
	assert.NotContains(t, appended, "inlineData")
	assert.Equal(t, 2, strings.Count(appended, `"output":"note"`))
}

func TestCopyRefuses(t *testing.T) {
	require.ErrorContains(t, open(t, reply("b")).Copy(io.Discard, "copy", nil), "lost its header")
	require.ErrorContains(t, open(t, chat(user("a"))).Copy(io.Discard, "copy", []store.Edit{ft.Drop(1)}), "message 1")
}

func FuzzCopy(f *testing.F) {
	for _, name := range samples {
		for _, script := range []string{"01234", "52301", "22222", "31542"} {
			f.Add(ft.Sample(f, name), []byte(script))
		}
	}
	f.Fuzz(func(t *testing.T, content string, script []byte) { ft.FuzzCopy(t, gemini.Format, content, script) })
}
