package mw

import (
	"bytes"
	"context"
	"math"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/raster"
)

// Damaged reports whether b is an inline image that cannot be decoded to its end, or an inline PDF
// that is cut short or encrypted. It decodes all of b, which is slow, so use it only after a provider
// has refused an attachment without saying which.
func Damaged(ctx context.Context, b *chain.Block, maxPixels int64) bool {
	if _, stored, inline := b.Image(); inline {
		return isDamagedImage(ctx, raster.Standardize(withoutPrefixes(stored)), maxPixels)
	}
	_, data, isPDF := bytes.Cut(b.Member(""), []byte("JVBERi0")) // "%PDF-" in base64
	if !isPDF {
		return false
	}
	data, _, _ = bytes.Cut(data, []byte(`"`))
	file, err := raster.Standardize(chain.Value(`"JVBERi0` + string(data) + `"`).Bytes()).Decode()
	const trailerRoom = 4096
	trailer := file[max(len(file)-trailerRoom, 0):]
	return err != nil || !bytes.Contains(trailer, []byte("%%EOF")) || bytes.Contains(file, []byte("/Encrypt"))
}

func isDamagedImage(ctx context.Context, data raster.Base64, maxPixels int64) bool {
	header, isImage := raster.ReadHeader(data)
	if !isImage || !header.Decodable() || header.Pixels() > maxPixels {
		return !isImage
	}
	const thumbnail = 64
	bounds := raster.Bounds{Side: thumbnail, Bytes: math.MaxInt}
	key := imageKey(data, bounds)
	if work, limit := header.Cost(data); limit != "" || !imageWorkOf(ctx).spend(key, work, data) {
		return false
	}
	shrunk, err := new(ImageCache).shrink(ctx, key, data, header, bounds)
	return shrunk == nil && err == nil
}
