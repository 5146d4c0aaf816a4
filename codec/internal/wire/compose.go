package wire

import (
	"context"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
)

func (r *Request) compose(dst []byte, fill func(chain.Stage) error) ([]byte, error) {
	r.composing = true
	r.open(context.Background(), codec.Run{})
	if err := fill((*adopter)(r)); err != nil {
		return dst, err
	}
	return r.write(dst, r.input), nil
}

// Composing reports whether new turns come from a session and not from rules.
func (r *Request) Composing() bool { return r.composing }

// foreign is the layout of a block copied from another format. Being bare, it
// is composed by the same code that writes what rules add.
var foreign = driver.Layout{Bare: true}

// adopter copies turns of another transcript into the request.
type adopter Request

func (a *adopter) ServeTurn(t *chain.Turn) error {
	r := (*Request)(a)
	facts := chain.Facts{Role: t.Role(), Failed: t.Facts().Failed}
	shape := r.format.Message(facts.Role)
	if facts.Role == chain.Result {
		shape = r.format.Result(nil, facts.Failed)
	}
	adopted := driver.StartTurn(r.tr, facts)
	*driver.TurnOrigin(adopted) = shape.Origin(&r.Doc, t.ID(), t.Name())
	for b := range t.Blocks() {
		fields := Fields(b)
		if mediaType, data, inline := b.Image(); inline {
			fields[chain.FieldText], fields[chain.FieldName] = foreign.ImageFields(mediaType, data)
		}
		o := driver.AddBlock(adopted, b.Kind())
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
	r.input = append(r.input, adopted)
	if r.Added() > codec.MaxBytes/2 {
		return &codec.LimitError{Limit: codec.MaxBytes / 2}
	}
	return nil
}

func (*adopter) End() error { return nil }
