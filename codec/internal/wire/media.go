package wire

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/chain/driver"
)

// foreignLink is the layout of an image or file, copied from another format, whose Text is a link.
var foreignLink = driver.Layout{Bare: true, DataURL: true}

// isLink reports whether b is an image or file whose Text is a link, and not its data.
func isLink(b *chain.Block) bool {
	_, _, inline := b.Image()
	return driver.BlockOrigin(b).Layout.DataURL && !inline
}

// Media holds the shapes in which a format writes documents and linked images that come from a
// session. A shape is nil if the format cannot hold such a block. In each shape, the Text field is
// the base64 or the link, and Name is the media type.
type Media struct{ Document, LinkedDocument, LinkedImage *Shape }

// ShapeFor is [ShapeFor], but takes the shape of a document or link from m.
func (m Media) ShapeFor(b *chain.Block, shapes ...*Shape) *Shape {
	switch {
	case b.Kind() == chain.Image && isLink(b):
		return m.LinkedImage
	case b.Kind() != chain.File:
		return ShapeFor(b, shapes...)
	case isLink(b):
		return m.LinkedDocument
	case b.Text().IsString():
		return m.Document
	}
	return nil
}
