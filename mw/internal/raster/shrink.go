package raster

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the first frame
	"image/jpeg"
	_ "image/png" // registers its decoder
	"io"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // registers its decoder
)

// Bounds are what an image must fit.
type Bounds struct {
	Side  int // in pixels
	Bytes int // of base64
}

// MediaType is the type of what Shrink makes.
const MediaType = "image/jpeg"

// Shrink returns an image file as an upright JPEG within the bounds, in base64.
// It lowers the quality first and the size after that, and never enlarges. The
// file must have the header h, and the same input always gives the same bytes.
func Shrink(ctx context.Context, file []byte, h Header, bounds Bounds) (data []byte, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			data, err = nil, fmt.Errorf("the decoder panicked: %v", failure)
		}
	}()
	const maxJPEGSide, smallestSide = 1<<16 - 1, 16
	pixels, err := decodeUpright(ctx, file, h, min(bounds.Side, maxJPEGSide))
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	for rung := pixels; ; {
		for _, quality := range [...]int{85, 70, 55, 40} {
			encoded.Reset()
			// As RGBA, which an opaque NRGBA also is, it takes the encoder's fast path.
			if err := errors.Join(ctx.Err(), jpeg.Encode(&encoded, (*image.RGBA)(rung), &jpeg.Options{Quality: quality})); err != nil {
				return nil, err
			}
			if base64.StdEncoding.EncodedLen(encoded.Len()) <= bounds.Bytes {
				return base64.StdEncoding.AppendEncode(nil, encoded.Bytes()), nil
			}
		}
		side := max(rung.Rect.Dx(), rung.Rect.Dy()) * 3 / 4
		if side < smallestSide {
			return nil, errors.New("no size fits the byte limit")
		}
		rung = resample(pixels, pixels.Rect.Size(), side)
	}
}

func decodeUpright(ctx context.Context, file []byte, h Header, side int) (*image.NRGBA, error) {
	// The caller judged the memory this takes by h, so the decoder must agree.
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if config.Width != h.Width || config.Height != h.Height {
		return nil, errors.New("the image disagrees with its header")
	}
	src, _, err := image.Decode(cancellable{ctx, bytes.NewReader(file), max(len(file)/256, 16)})
	err = errors.Join(ctx.Err(), err)
	if err != nil {
		return nil, err
	}
	pixels := resample(src, image.Pt(h.Width, h.Height), side)
	if turn := turns[orientationOf(file)]; turn != nil {
		pixels = turn(pixels)
	}
	return pixels, nil
}

// turns has what makes each EXIF orientation upright.
var turns = [9]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV,
	5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

func resample(src image.Image, size image.Point, side int) *image.NRGBA {
	longer := max(size.X, size.Y)
	side = min(side, longer)
	scaled := func(length int) int { return max(int((int64(length)*int64(side)+int64(longer/2))/int64(longer)), 1) }
	filter := imaging.Lanczos // the sharpest, for the text in screenshots
	if _, photo := src.(*image.YCbCr); photo {
		filter = imaging.Hermite
	}
	return imaging.Resize(reduce(src, size, longer/side), scaled(size.X), scaled(size.Y), filter)
}

// cancellable stops a decoder, which reads as it goes, when the context ends.
type cancellable struct {
	ctx context.Context
	io.Reader
	step int // a few bytes can stand for much work, so it hands out no more at a time
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p[:min(len(p), c.step)])
}
