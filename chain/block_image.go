package chain

import (
	"bytes"
	"strings"
)

// Image returns the declared media type and the base64 data of an inline image.
// The data is borrowed. For a link, inline is false.
func (b *Block) Image() (mediaType string, data []byte, inline bool) {
	if b.kind != Image || !b.Text().IsString() {
		return "", nil, false
	}
	data = b.Text().Bytes()
	switch layout := b.origin.Layout; {
	case layout.Subtype:
		return "image/" + b.Name().String(), data, true
	case !layout.DataURL:
		return b.Name().String(), data, true
	}
	if url, ok := bytes.CutPrefix(data, []byte("data:")); ok {
		header, data, _ := bytes.Cut(url, []byte(","))
		return strings.TrimSuffix(string(header), ";base64"), data, true
	}
	// A link has a scheme. Base64 that lost its prefix has no colon.
	return "", data, bytes.IndexByte(data[:min(len(data), maxSchemeLength)], ':') < 0
}

const maxSchemeLength = 32

// SetImage replaces an inline image with base64 data of this media type.
func (b *Block) SetImage(mediaType string, data []byte, reason string) {
	text, name := b.origin.Layout.ImageFields(mediaType, data)
	if wroteText, wroteName := b.store(FieldText, text), b.store(FieldName, name); wroteText || wroteName {
		b.record(Rewritten, reason)
	}
}

// ImageFields returns FieldText and FieldName of an image in this layout.
func (l *Layout) ImageFields(mediaType string, data []byte) (text, name Value) {
	prefix := ""
	if l.DataURL {
		prefix = "data:" + mediaType + ";base64,"
	}
	if l.Subtype {
		mediaType = strings.TrimPrefix(mediaType, "image/")
	}
	return Quote(prefix + string(data)), Quote(mediaType)
}
