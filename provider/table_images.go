package provider

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
)

var (
	webImages    = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}
	geminiImages = []string{"image/png", "image/jpeg", "image/webp", "image/gif", "image/heic", "image/heif"}
)

func (t *traits) imageLimits() mw.ImageLimits {
	const mebibyte = 1 << 20
	limits := mw.ImageLimits{
		PreferredSide: pick(t.minimal, 0, t.images.side), Coordinates: declaresComputer,
		MaxPixels: t.images.pixels, Note: t.texts.BadImage,
		MediaTypes: webImages, LooseLabel: t.minimal, LooseBase64: t.gemini || t.minimal && !t.claudeChecks(),
	}
	switch {
	case t.claude && t.knownAPI(), t.converse:
		direct := t.anthropic && !t.from("anthropic-vertex", "google-vertex", "amazon-bedrock")
		limits.MaxSide, limits.MaxBytes = 8000, pick(direct, 10*mebibyte, 5*mebibyte)
		limits.LooseLabel = limits.LooseLabel && t.chat
		if t.claude {
			limits.Crowd, limits.CrowdedSide = 20, 2000
		}
	case t.gemini, t.modelHas("gemini"):
		limits.MaxBytes, limits.MediaTypes = 20*mebibyte, geminiImages
	case t.openAI:
		limits.MaxBytes = 20 * mebibyte
	case t.minimal:
		limits.MediaTypes = nil
	default:
		limits.MaxBytes, limits.MediaTypes = 5*mebibyte, pick(t.knownAPI(), webImages, nil)
	}
	if own := t.images.bytes; own > 0 && (limits.MaxBytes == 0 || own < limits.MaxBytes) {
		limits.MaxBytes = own
	}
	return limits
}

// declaresComputer reports whether a request has a provider's computer or browser
// tool. Its screenshots are maps: a smaller one moves every click.
func declaresComputer(tr *chain.Transcript) bool {
	for _, path := range [...]string{"tools", "request.tools", "additionalModelRequestFields.tools"} {
		for tool := range tr.Object().Elements(path) {
			kind := tool.Member("type").Bytes()
			if bytes.HasPrefix(kind, []byte("computer")) || bytes.HasPrefix(kind, []byte("browser")) || tool.Member("computerUse|computer_use").Exists() {
				return true
			}
		}
	}
	return false
}
