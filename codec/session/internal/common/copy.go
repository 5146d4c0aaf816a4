package common

import (
	"bufio"
	"fmt"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// omitted stands in a copy for a block that an edit has moved, and has no way to describe.
const omitted = "[attachment omitted]"

// Edits has the edit of each message by its place in the history. The zero Edit changes nothing.
type Edits map[int]store.Edit

// IndexEdits checks that the edits fit a history with a length, whose messages have so many blocks.
func IndexEdits(edits []store.Edit, length int, blocks func(seq int) int) (Edits, error) {
	index := make(Edits, len(edits))
	for _, e := range edits {
		if _, twice := index[e.Seq]; twice || e.Seq < -1 || e.Seq >= length {
			return nil, fmt.Errorf("an edit names message %d, which is edited twice or does not exist", e.Seq)
		}
		if e.Message != nil && e.Seq >= 0 {
			for _, b := range e.Message.Blocks {
				if b.From >= blocks(e.Seq) {
					return nil, fmt.Errorf("an edit names block %d of message %d, which does not exist", b.From, e.Seq)
				}
			}
		}
		index[e.Seq] = e
	}
	return index, nil
}

// IsInline reports whether a block is an image or a document with its data. A link has no media type.
func IsInline(b store.Block) bool {
	return (b.Kind == chain.Image || b.Kind == chain.File) && b.Name.IsString() && b.Text.IsString()
}

// TextOf returns the text that stands for a block which a writer cannot store as what it is.
// For a link that is its URL.
func TextOf(b store.Block) chain.Value {
	if b.Text.IsString() && !IsInline(b) {
		return b.Text
	}
	return chain.Quote(omitted)
}

// A Member is one of a whole document, other than its messages.
type Member struct {
	Name  string
	Value chain.Value
}

// WriteDocument writes a session as one document, laid out as JavaScript prints it. The
// writer keeps any error for its Flush.
func WriteDocument(out *bufio.Writer, members []Member, messages []rawjson.Object) {
	fmt.Fprint(out, "{")
	for _, m := range members {
		fmt.Fprintf(out, "\n  %s: %s,", []byte(chain.Quote(m.Name)), []byte(rawjson.Indent(m.Value, 1)))
	}
	fmt.Fprintf(out, "\n  %q: [", store.MessagesKey)
	separator := ""
	for _, m := range messages {
		fmt.Fprintf(out, "%s\n    %s", separator, []byte(rawjson.Indent(m.JSON, 2)))
		separator = ","
	}
	fmt.Fprint(out, "\n  ]\n}\n")
}
