package wire

import (
	"context"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
)

func (r *Request) compose(dst []byte, fill func(chain.Stage) error, finish func(*chain.Transcript)) ([]byte, error) {
	r.Composing = true
	r.open(context.Background(), codec.Run{})
	if err := fill((*importer)(r)); err != nil {
		return dst, err
	}
	if finish != nil {
		finish(r.tr)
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
	facts, id, name := chain.Facts{Role: t.Role(), Failed: t.Facts().Failed}, t.ID(), t.Name()
	if call := t.Call(); call != nil {
		id, name = call.ID(), call.Name()
	}
	imported := Driver.Turn(r.tr, facts, t.Place())
	imported.Origin = r.format.shapeOfNew(facts, nil).Origin(&r.Doc, id, name)
	for b := range t.Blocks() {
		a.importBlock(imported, b)
	}
	r.input = append(r.input, imported)
	if r.Added() > codec.MaxBytes/2 {
		return &codec.LimitError{Limit: codec.MaxBytes / 2}
	}
	return nil
}

func (a *importer) importBlock(into *chain.Turn, b *chain.Block) {
	kind, layout, fields := b.Kind(), &foreign, Fields(b)
	if mediaType, data, link := b.Attachment(); data != nil || link != "" {
		if strings.HasPrefix(mediaType, "image/") {
			kind = chain.Image
		} else if kind == chain.Image && mediaType == "" {
			mediaType = "image/png" // Ollama has no types; the rule for images corrects a wrong one
		}
		if link != "" {
			layout = &foreignLink
		}
		fields[chain.FieldText], fields[chain.FieldName] = chain.Quote(string(data)+link), chain.Quote(mediaType)
	}
	if inner := packed(b.Arguments()); inner != nil {
		fields[chain.FieldArguments] = inner
	}
	o := &Driver.Block(into, kind, b.Place()).Origin
	*o = driver.Origin{Doc: &a.Doc, Layout: layout}
	for f, v := range fields {
		if v.Exists() {
			o.Fields[f] = a.New(v)
		}
	}
}

func (*importer) End() error { return nil }
