package gemini

import (
	"net/url"
	"path"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
)

// linkShape returns the shape of a new link. The API requires a media type with every link.
func linkShape(kind chain.Kind, mediaType string) *wire.Shape {
	return wire.NewShape(kind, `{"fileData":{"mimeType":"`+mediaType+`"}}`, wire.Paths{Text: "fileData.fileUri"})
}

var (
	linkedPDF    = linkShape(chain.File, "application/pdf")
	linkedJPEG   = linkShape(chain.Image, "image/jpeg")
	linkedImages = map[string]*wire.Shape{
		".png":  linkShape(chain.Image, "image/png"),
		".webp": linkShape(chain.Image, "image/webp"),
		".gif":  linkShape(chain.Image, "image/gif"),
		".heic": linkShape(chain.Image, "image/heic"),
		".heif": linkShape(chain.Image, "image/heif"),
	}
)

// linkedImage picks the media type by the link's extension, and guesses JPEG for an unknown
// extension. Sessions store no media type with a link, and links are never fetched.
func linkedImage(link string) *wire.Shape {
	if u, err := url.Parse(link); err == nil {
		if shape := linkedImages[strings.ToLower(path.Ext(u.Path))]; shape != nil {
			return shape
		}
	}
	return linkedJPEG
}
