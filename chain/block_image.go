package chain

import (
	"bytes"
	"strings"

	"github.com/turnwash/turnwash/internal/driver"
)

// Image returns the declared media type and the base64 data of an inline image. The data is
// borrowed from the transcript. For a linked image, inline is false.
func (b *Block) Image() (mediaType string, data []byte, inline bool) {
	if b.kind != Image || !b.Text().IsString() {
		return "", nil, false
	}
	data, layout := b.Text().Bytes(), b.Origin.Layout
	if !layout.Is(driver.DataURL) {
		return layout.TypePrefix + b.Name().String(), data, true
	}
	return splitDataURL(data)
}

// Attachment returns the declared media type of an image or file, and either its data in standard base64, which may
// be borrowed, or its link. It returns neither for a file that the provider stores, or that consists of text.
func (b *Block) Attachment() (mediaType string, data []byte, link string) {
	layout, source, declared := b.Origin.Layout, b.Text(), b.Name()
	if layout.Source != "" {
		source, declared = b.Member(layout.Source), b.Member(layout.MediaType)
	}
	if b.kind&(Image|File) == 0 || !source.IsString() || source.Empty() {
		return "", nil, ""
	}
	mediaType, data, inline := splitDataURL(source.Bytes())
	if mediaType == "" && declared.IsString() {
		mediaType = layout.TypePrefix + declared.String()
	}
	if !strings.HasPrefix(mediaType, "audio/") { // the parameters of raw audio say how to play it
		mediaType, _, _ = strings.Cut(mediaType, ";")
	}
	if !inline {
		return mediaType, nil, string(data)
	}
	if mediaType == "" && bytes.HasPrefix(data, []byte("JVBERi0")) { // "%PDF-"
		mediaType = "application/pdf"
	}
	if bytes.IndexByte(data, '-') >= 0 || bytes.IndexByte(data, '_') >= 0 {
		data = []byte(strings.NewReplacer("-", "+", "_", "/", "=", "", "\r", "", "\n", "").Replace(string(data)))
		data = append(data, "==="[:-len(data)&3]...)
	}
	return mediaType, data, ""
}

func splitDataURL(text []byte) (mediaType string, data []byte, inline bool) {
	if url, ok := bytes.CutPrefix(text, []byte("data:")); ok {
		header, data, _ := bytes.Cut(url, []byte(","))
		return strings.TrimSuffix(string(header), ";base64"), data, true
	}
	// A link starts with a scheme, such as "https:". Anything without a colon is taken for base64
	// that lacks its "data:" prefix.
	return "", text, bytes.IndexByte(text[:min(len(text), maxSchemeLength)], ':') < 0
}

const maxSchemeLength = 32

// Unscaled reports whether the request asks the model to see the image b at full resolution.
func (b *Block) Unscaled() bool { return b.Origin.Layout.Is(driver.Unscaled) }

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
