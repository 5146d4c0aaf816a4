package session

import (
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/internal/driver"
)

const flushSize = 64 << 10

// An encoder is the last stage of a chain. It writes each message as one line of JSON.
type encoder struct {
	w   io.Writer
	out []byte
	// timestamp is that of the previous message. A message that a rule adds gets it too, so that the output does not
	// depend on the clock.
	timestamp []byte
	blocks    []driver.Node
}

func (e *encoder) ServeTurn(t *chain.Turn) error {
	doc, o := &documentOf(t).Doc, &t.Origin
	if t.Origin.Reshaped {
		e.storeContent(t)
	}
	if o.Message != 0 {
		e.timestamp = append(e.timestamp[:0], doc.Value(doc.Get(o.Node, "timestamp"))...)
	} else if len(e.timestamp) > 0 {
		doc.Set(o.Node, "timestamp", e.timestamp)
	}
	e.out = append(doc.Append(e.out, o.Node), '\n')
	if len(e.out) >= flushSize {
		return e.End()
	}
	return nil
}

// storeContent writes a turn's blocks back into its message. Content that was a plain string stays one if it still is a
// single text.
func (e *encoder) storeContent(t *chain.Turn) {
	doc, message := &documentOf(t).Doc, t.Origin.Node
	if b := t.First(); b != nil && b == t.Last() && !wire.Whole(b) && doc.Kind(doc.Get(message, "content")) == '"' {
		doc.Set(message, "content", b.Text())
		return
	}
	e.blocks = e.blocks[:0]
	for b := range t.Blocks() {
		n := b.Origin.Node
		if !wire.Whole(b) {
			n = text.Compose(doc, b)
		}
		e.blocks = append(e.blocks, n)
	}
	doc.SetElements(message, "content", e.blocks)
}

func (e *encoder) End() error {
	_, err := e.w.Write(e.out)
	e.out = e.out[:0]
	return err
}
