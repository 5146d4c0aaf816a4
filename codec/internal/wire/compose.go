package wire

import (
	"context"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
)

func (r *Request) compose(dst []byte, fill func(chain.Stage) error) ([]byte, error) {
	r.Composing = true
	r.open(context.Background(), codec.Run{})
	if err := fill((*importer)(r)); err != nil {
		return dst, err
	}
	return r.write(dst, r.input), nil
}

// These are the layouts of a block copied from another format. They are marked Bare, so that
// encoders build a new block for it, as they do for text that a rule adds.
var (
	foreign     = driver.Layout{Bare: true}
	foreignLink = driver.Layout{Bare: true, DataURL: true} // an image or file whose Text is a link
)

// An importer is the stage that copies the turns of another transcript into the request.
type importer Request

func (a *importer) ServeTurn(t *chain.Turn) error {
	r := (*Request)(a)
	facts := chain.Facts{Role: t.Role(), Failed: t.Facts().Failed}
	imported := Driver.Turn(r.tr, facts, t.Place())
	imported.Origin = r.format.shapeOfNew(facts, nil).Origin(&r.Doc, t.ID(), t.Name())
	for b := range t.Blocks() {
		fields := Fields(b)
		if mediaType, data, inline := b.Image(); inline {
			setInline(&fields, &foreign, mediaType, data)
		}
		o := &Driver.Block(imported, b.Kind(), b.Place()).Origin
		*o = driver.Origin{Doc: &r.Doc, Layout: &foreign}
		if isLink(b) {
			o.Layout = &foreignLink
		}
		for f, v := range fields {
			if v.Exists() {
				o.Fields[f] = r.New(v)
			}
		}
	}
	r.input = append(r.input, imported)
	if r.Added() > codec.MaxBytes/2 {
		return &codec.LimitError{Limit: codec.MaxBytes / 2}
	}
	return nil
}

func (*importer) End() error { return nil }
