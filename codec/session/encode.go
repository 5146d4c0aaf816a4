package session

import (
	"io"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

const flushSize = 64 << 10

// encoder is the sink that writes messages, one on each line.
type encoder struct {
	w   io.Writer
	out []byte
	// timestamp is that of the message before. A new message takes it, since the
	// output must not depend on a clock.
	timestamp []byte
	blocks    []driver.Node
}

func (e *encoder) ServeTurn(t *chain.Turn) error {
	doc, o := &documentOf(t).Doc, driver.TurnOrigin(t)
	if driver.Reshaped(t) {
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

func (e *encoder) storeContent(t *chain.Turn) {
	doc, message := &documentOf(t).Doc, driver.TurnOrigin(t).Node
	if b := t.First(); b != nil && b == t.Last() && !wire.Whole(b) && doc.Kind(doc.Get(message, "content")) == '"' {
		doc.Set(message, "content", b.Text())
		return
	}
	e.blocks = e.blocks[:0]
	for b := range t.Blocks() {
		n := driver.BlockOrigin(b).Node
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
