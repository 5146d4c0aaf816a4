package wire

import (
	"bytes"
	"context"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
)

func (h *handle) Compose(
	dst []byte, fill func(chain.Stage) error, finish func(*chain.Transcript) error,
) ([]byte, error) {
	if h.spent() {
		return dst, errSpent
	}
	r := h.r
	r.Composing = true
	r.open(context.Background(), codec.Run{})
	err := fill((*importer)(r))
	if err == nil && finish != nil {
		err = finish(r.tr)
	}
	if err != nil {
		return dst, err
	}
	return r.write(dst, r.input), nil
}

// These are the layouts of what is copied from another format. Blocks are marked Bare, so that
// encoders build a new block for them, as they do for text that a rule adds.
var (
	foreign     = driver.Layout{Traits: driver.Bare}
	foreignLink = driver.Layout{Traits: driver.Bare | driver.DataURL} // an image or file whose Text is a link
	written     = driver.Layout{}                                     // a result that is complete; see [Paths.Output]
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
	shape, text := r.format.shapeOfNew(facts, nil), onlyText(t, chain.Text)
	// An id of two parts is left to the encoder, which may have to split it.
	if shape.output != "" && text != nil && !facts.Failed && bytes.IndexByte(id.Bytes(), '|') < 0 {
		fields := &Fields{chain.FieldText: text, chain.FieldID: id, chain.FieldName: name}
		imported.Origin = driver.Origin{Doc: &r.Doc, Layout: &written, Node: shape.New(&r.Doc, fields)}
	} else {
		imported.Origin = shape.Origin(&r.Doc, id, name)
		for b := range t.Blocks() {
			a.importBlock(imported, b)
		}
	}
	r.input = append(r.input, imported)
	if r.Added() > codec.MaxBytes/2 {
		return &codec.LimitError{Limit: codec.MaxBytes / 2}
	}
	return nil
}

func (a *importer) importBlock(into *chain.Turn, b *chain.Block) {
	o := driver.Origin{Doc: b.Origin.Doc, Layout: &foreign, Fields: b.Origin.Fields}
	isRecycled := b.Turn().Transcript().IsSession()
	if isRecycled {
		o.Doc = &a.Doc
	}
	for f, n := range &b.Origin.Fields {
		if n == 0 {
			continue
		}
		if v := chain.Value(b.Origin.Doc.JSON(n)); !v.Exists() {
			o.Fields[f] = 0
		} else if isRecycled {
			o.Fields[f] = a.New(v)
		}
	}
	kind := b.Kind()
	if kind == chain.Data {
		kind, o.Fields[chain.FieldText] = chain.Text, textOfData(o.Doc, o.Fields[chain.FieldText])
	} else if mediaType, data, link := b.Attachment(); data != nil || link != "" {
		if strings.HasPrefix(mediaType, "image/") {
			kind = chain.Image
		} else if kind == chain.Image && mediaType == "" {
			mediaType = "image/png" // Ollama has no types; the rule for images corrects a wrong one
		}
		if link != "" {
			o.Layout = &foreignLink
		}
		o.Fields[chain.FieldText] = o.Doc.New(chain.Quote(string(data) + link))
		o.Fields[chain.FieldName] = o.Doc.New(chain.Quote(mediaType))
	}
	Driver.Block(into, kind, b.Place()).Origin = o
}

// textOfData returns a string for a JSON result: the one that it only wraps, or else its JSON.
func textOfData(doc driver.Document, data driver.Node) driver.Node {
	wrapped := doc.Find(data, "output|result|content")
	isOnly := chain.Value(doc.JSON(wrapped)).IsString()
	for _, member := range doc.Members(data) {
		isOnly = isOnly && member == wrapped
	}
	if isOnly {
		return wrapped
	}
	return doc.New(chain.Quote(string(doc.JSON(data))))
}

func (*importer) End() error { return nil }
