package responses

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

// blankScreenshot is one white pixel. The output of a computer call must be a screenshot, so this
// replaces one that a rule has removed.
const blankScreenshot = `"data:image/png;base64,` +
	`iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="`

// storeOutput writes a result into its item. If the item cannot hold some of the blocks,
// storeOutput returns a user message with those blocks. Otherwise it returns zero.
func storeOutput(r *wire.Request, item driver.Node, t *chain.Turn) (rest driver.Node) {
	switch string(r.Word(item, "type")) {
	case "computer_call_output":
		if !t.Has(chain.Image) {
			r.Set(item, "output.image_url", chain.Value(blankScreenshot))
		}
		return userMessage(r, t, func(b *chain.Block) bool { return !screenshot.Of(b) })
	case "tool_search_output":
		if t.Facts().Failed {
			return 0 // a stand-in result is just an empty list of tools, without its text
		}
		isTool := func(b *chain.Block) bool { return b.Kind() == chain.OtherKind }
		r.StoreContent(item, "tools", t, isTool, nil, false)
		return userMessage(r, t, func(b *chain.Block) bool { return !isTool(b) })
	case "shell_call_output":
		storeShellOutput(r, item, t)
	default:
		if t.Origin.Message == 0 {
			splitID(r, item, t.ID(), false)
		}
		r.StoreContent(item, "output", t, nil, inputParts.For, true)
	}
	return 0
}

func storeShellOutput(r *wire.Request, item driver.Node, t *chain.Turn) {
	skeleton, stream := `{"stdout":"","stderr":"","outcome":{"type":"exit","exit_code":0}}`, "stdout"
	if t.Facts().Failed {
		skeleton, stream = `{"stdout":"","stderr":"","outcome":{"type":"exit","exit_code":1}}`, "stderr"
	}
	chunks := r.List()
	for b := range t.Blocks() {
		chunk := b.Origin.Node
		if b.Kind() == chain.Text {
			chunk = r.Literal(skeleton)
			r.Set(chunk, stream, b.Text())
		}
		chunks.Add(chunk)
	}
	chunks.Store(item, "output")
}

// userMessage returns a new user message with the blocks of t for which include is true, or zero if
// there are none.
func userMessage(r *wire.Request, t *chain.Turn, include func(*chain.Block) bool) driver.Node {
	for b := range t.Blocks() {
		if include(b) {
			message := r.Literal(`{"role":"user"}`)
			r.StoreContent(message, "content", t, include, inputParts.For, true)
			return message
		}
	}
	return 0
}
