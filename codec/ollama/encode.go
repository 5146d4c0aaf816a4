package ollama

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

func encode(r *wire.Request, turns []*chain.Turn) {
	for _, t := range turns {
		message := t.Origin.Node
		if wire.Rebuilt(t) {
			storeContent(r, message, t)
			storeThinking(r, message, t)
			storeImages(r, message, t)
			r.List().AddBlocks(t, chain.Call, newCall).StoreOrDelete(message, "tool_calls")
		}
		r.Emit(message)
	}
}

// isContent reports whether b is written in "content". Calls, thinking and images go into other
// members.
func isContent(b *chain.Block) bool {
	_, _, inline := b.Image()
	return b.Kind()&(chain.Call|chain.Thinking) == 0 && !inline && !image.Of(b)
}

// storeContent writes the content as one string. If the input had a list of parts and one of them
// remains, it writes a list instead.
func storeContent(r *wire.Request, message driver.Node, t *chain.Turn) {
	for b := range t.Blocks() {
		switch {
		case b.Kind() == chain.Data:
			return
		case isContent(b) && wire.Whole(b):
			shapeOf := func(*chain.Block) *wire.Shape { return textPart }
			r.StoreContent(message, "content", t, isContent, shapeOf, false)
			return
		}
	}
	text, old := wire.JoinTexts(t, chain.Text, "\n\n"), r.Member(message, "content")
	isPlain := old.IsString() || !old.Exists() && r.Original(message)
	if !isPlain || !bytes.Equal(text.Bytes(), old.Bytes()) {
		r.Set(message, "content", text)
	}
}

func storeThinking(r *wire.Request, message driver.Node, t *chain.Turn) {
	switch text := wire.JoinTexts(t, chain.Thinking, "\n"); {
	case bytes.Equal(text.Bytes(), r.Member(message, "thinking").Bytes()):
	case text.Empty():
		r.Set(message, "thinking", nil)
	default:
		r.Set(message, "thinking", text)
	}
}

func storeImages(r *wire.Request, message driver.Node, t *chain.Turn) {
	images := r.List()
	for b := range t.Blocks() {
		if _, data, inline := b.Image(); image.Of(b) {
			images.Add(b.Origin.Node)
		} else if inline {
			images.Add(r.New(chain.Quote(string(data))))
		}
	}
	images.StoreOrDelete(message, "images")
}

func newCall(*chain.Block) *wire.Shape { return call }
