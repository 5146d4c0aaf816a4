package session_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// An indexed is a session that one dialect has read. It lets tests make edits that no rule would make.
type indexed struct {
	*store.Index
	store.Dialect
	// Messages are in the common form.
	Messages []rawjson.Object
}

// readSample returns a file of the repository's testdata.
func readSample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../testdata/" + name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// index reads content as a session of the given format.
func index(t testing.TB, format *store.Format, content string) (*indexed, error) {
	s := &indexed{Index: new(store.Index)}
	file := io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
	if err := s.Read(t.Context(), file, codec.DefaultMaxBytes, []*store.Format{format}); err != nil {
		return nil, err
	}
	s.Dialect = s.Index.Dialect
	length, _ := s.History()
	if err := s.Err(); err != nil {
		return nil, err
	}
	for seq := range length {
		m, err := s.Message(seq)
		if err != nil {
			return nil, err
		}
		s.Messages = append(s.Messages, rawjson.Split(m.Append(nil, m.Node)))
		s.Release(m.Document)
	}
	return s, nil
}

// mustIndex is index for a session that must be readable.
func mustIndex(t testing.TB, format *store.Format, content string) *indexed {
	t.Helper()
	s, err := index(t, format, content)
	require.NoError(t, err)
	return s
}

// copying adds an empty edit for each message that has none.
func (s *indexed) copying(id string, edits []store.Edit) store.Copying {
	all := make([]store.Edit, len(s.Messages)+1)
	for i := range all {
		all[i].Seq = i - 1
	}
	for _, e := range edits {
		all[e.Seq+1] = e
	}
	return store.Copying{Handover: store.Handover{To: id, Title: "T"}, Edits: slices.Values(all)}
}

// touched matches the line with which a copy of a Gemini CLI log gets its time and title.
var touched = regexp.MustCompile(`\{"\$set":\{"lastUpdated":"[^"]*","summary":"T"\}\}\n$`)

// copied returns a copy of the session with a new id and the edits applied.
func (s *indexed) copied(t testing.TB, id string, edits ...store.Edit) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, s.Copy(&out, s.copying(id, edits)))
	require.NoError(t, s.Err())
	return touched.ReplaceAllString(out.String(), "")
}

// String gives the history as in "user: hi | assistant: call(1)* | result 1: ok image(AAAA)". A star
// marks a signature, and an exclamation mark a failed result.
func (s *indexed) String() string {
	var turns []string
	for _, m := range s.Messages {
		turn := m.Text("role")
		if turn == "toolResult" {
			turn = "result " + m.Text("toolCallId")
		}
		if m.Get("isError").Is("true") {
			turn += "!"
		}
		turn += ":"
		for _, b := range m.List("content") {
			turn += " " + describe(b)
		}
		turns = append(turns, turn)
	}
	return strings.Join(turns, " | ")
}

func describe(b rawjson.Object) string {
	var text string
	switch kind := b.Text("type"); kind {
	case "text":
		text = b.Text("text")
	case "toolCall":
		text = "call(" + b.Text("id") + ")"
	default:
		text = fmt.Sprintf("%s(%.20s)", kind, b.Text("thinking")+b.Text("data")+b.Text("url"))
	}
	if b.Text("thinkingSignature")+b.Text("thoughtSignature")+b.Text("textSignature") != "" {
		text += "*"
	}
	return text
}

// sameBlock returns a block that is unchanged.
func sameBlock(from int) store.Block { return store.Block{From: from, Same: true} }

// textBlock returns a text block.
func textBlock(from int, text string) store.Block {
	return store.Block{From: from, Kind: chain.Text, Text: chain.Quote(text)}
}

// imageBlock returns a JPEG.
func imageBlock(from int, data string) store.Block {
	return store.Block{From: from, Kind: chain.Image, Text: chain.Quote(data), Name: chain.Quote("image/jpeg")}
}

// callBlock returns a call without a signature.
func callBlock(from int, id, tool string) store.Block {
	return store.Block{From: from, Kind: chain.Call, ID: chain.Quote(id), Name: chain.Quote(tool), Arguments: chain.Value(`{"n":1}`)}
}

// userMessage returns a user's message.
func userMessage(blocks ...store.Block) store.Message {
	return store.Message{Role: chain.User, Blocks: blocks}
}

// replyMessage returns a model's message.
func replyMessage(blocks ...store.Block) store.Message {
	return store.Message{Role: chain.Assistant, Blocks: blocks}
}

// resultMessage returns the result of a call.
func resultMessage(id, tool string, blocks ...store.Block) store.Message {
	return store.Message{Role: chain.Result, CallID: id, Tool: tool, Blocks: blocks}
}

// replace returns the edit that replaces a message.
func replace(seq int, m store.Message, after ...store.Message) store.Edit {
	return store.Edit{Seq: seq, Message: &m, After: after}
}

// drop returns the edit that drops a message.
func drop(seq int, after ...store.Message) store.Edit {
	return store.Edit{Seq: seq, Dropped: true, After: after}
}

// add returns the edit that adds messages after one.
func add(seq int, after ...store.Message) store.Edit { return store.Edit{Seq: seq, After: after} }

// checkCopy copies a readable session with one edit for each byte of script. The copy must be undamaged, and must have
// every text that the edits add.
func checkCopy(t *testing.T, format *store.Format, content string, script []byte) {
	s, err := index(t, format, content)
	if err != nil {
		return
	}
	if s.Summary(); s.Err() != nil || s.Copy(io.Discard, s.copying("ses_copy", nil)) != nil {
		return // a session without a header cannot be copied
	}
	var edits []store.Edit
	var marks []string
	for seq, choice := range script[:min(len(script), len(s.Messages))] {
		mark, m := fmt.Sprintf("mark%d.", seq), s.Messages[seq]
		edited := store.Message{Role: chain.User, CallID: m.Text("toolCallId"), Blocks: []store.Block{textBlock(-1, mark)}}
		switch m.Text("role") {
		case "assistant":
			edited.Role = chain.Assistant
		case "toolResult":
			edited.Role = chain.Result
		}
		for i := range m.List("content") {
			edited.Blocks = append(edited.Blocks, sameBlock(i))
		}
		switch choice % 6 {
		case 0:
			continue
		case 1:
			edits = append(edits, drop(seq))
			continue
		case 2:
			edits = append(edits, replace(seq, edited))
		case 3:
			first := min(len(edited.Blocks)-2, 0) // -1 if the message has no block
			edits = append(edits, replace(seq, userMessage(textBlock(first, mark))))
		case 4:
			edits = append(edits, add(seq, userMessage(textBlock(-1, mark))))
		case 5:
			edits = append(edits, drop(seq, replyMessage(textBlock(-1, mark))))
		}
		marks = append(marks, mark)
	}
	copied := mustIndex(t, format, s.copied(t, "ses_copy", edits...))
	for _, note := range copied.Notes {
		require.NotEqual(t, store.Unreadable, note.Rule, note.Problem)
	}
	for _, mark := range marks {
		require.Contains(t, copied.String(), mark)
	}
}
