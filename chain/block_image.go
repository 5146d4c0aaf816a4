package chain

import (
	"bytes"
	"strings"
)

// Image returns the declared media type and the base64 data of an inline image. The data is
// borrowed from the transcript. For a linked image, inline is false.
func (b *Block) Image() (mediaType string, data []byte, inline bool) {
	if b.kind != Image || !b.Text().IsString() {
		return "", nil, false
	}
	data = b.Text().Bytes()
	switch layout := b.Origin.Layout; {
	case layout.Subtype:
		return "image/" + b.Name().String(), data, true
	case !layout.DataURL:
		return b.Name().String(), data, true
	}
	if url, ok := bytes.CutPrefix(data, []byte("data:")); ok {
		header, data, _ := bytes.Cut(url, []byte(","))
		return strings.TrimSuffix(string(header), ";base64"), data, true
	}
	// A link starts with a scheme, such as "https:". Anything without a colon is taken for base64
	// that lacks its "data:" prefix.
	return "", data, bytes.IndexByte(data[:min(len(data), maxSchemeLength)], ':') < 0
}

const maxSchemeLength = 32

// Unscaled reports whether the request asks the model to see the image b at full resolution.
func (b *Block) Unscaled() bool { return b.Origin.Layout.Unscaled }

// SetImage replaces an inline image with base64 data of this media type.
func (b *Block) SetImage(mediaType string, data []byte, reason string) {
	if b.kind != Image {
		return
	}
	text, name := b.Origin.Layout.Inline(mediaType, data)
	if wrote := b.store(FieldText, Quote(text)); b.store(FieldName, Quote(name)) || wrote {
		b.record(Rewritten, reason)
	}
}
