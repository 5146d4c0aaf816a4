package wire

import (
	"github.com/turnwash/turnwash/chain"
)

// BlockShapes holds the shapes in which a format writes the blocks that are not [Whole], such as
// those from a session. A shape is nil if the format cannot hold such a block.
type BlockShapes struct {
	Text, Call, Thinking *Shape
	// Redacted is for thinking that has no text.
	Redacted *Shape
	// In these shapes, the Text field is the base64 or the link, and Name is the media type.
	Image, LinkedImage, Document, LinkedDocument *Shape
}

// For returns the shape in which to write b, or nil.
func (s *BlockShapes) For(b *chain.Block) *Shape {
	switch kind, isLink := b.Kind(), b.Origin.Layout == &foreignLink; {
	case kind == chain.Text, kind == chain.Data:
		return s.Text
	case kind == chain.Call:
		return s.Call
	case kind == chain.Thinking && b.Text() == nil:
		return s.Redacted
	case kind == chain.Thinking:
		return s.Thinking
	case kind == chain.Image && isLink:
		return s.LinkedImage
	case kind == chain.Image:
		return s.Image
	case kind == chain.File && isLink:
		return s.LinkedDocument
	case kind == chain.File && b.Text().IsString():
		return s.Document
	}
	return nil
}
