package gemini

import (
	"net/url"
	"path"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

var newParts = wire.BlockShapes{
	Text: text, Call: call, Thinking: thought, Redacted: thought,
	Image: image, Document: image, // all inline data is written alike
	LinkedImage:    linkShape(chain.Image, "image/jpeg"),
	LinkedDocument: linkShape(chain.File, "application/pdf"),
}

// linkShape returns the shape of a new link. The API requires a media type with every link.
func linkShape(kind chain.Kind, mediaType string) *wire.Shape {
	return wire.NewShape(kind, `{"fileData":{"mimeType":"`+mediaType+`"}}`, wire.Paths{Text: "fileData.fileUri"})
}

// newShape returns the shape in which to write b. Few formats have a media type with a link, and
// links are never fetched, so a linked image counts as JPEG unless its extension says otherwise.
func newShape(b *chain.Block) *wire.Shape {
	shape := newParts.For(b)
	if shape != newParts.LinkedImage {
		return shape
	}
	if link, err := url.Parse(b.Text().String()); err == nil {
		switch extension := strings.ToLower(path.Ext(link.Path)); extension {
		case ".png", ".webp", ".gif", ".heic", ".heif":
			return linkShape(chain.Image, "image/"+extension[1:])
		}
	}
	return shape
}
