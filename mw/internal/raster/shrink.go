package raster

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"image"
	_ "image/gif" // the first frame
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
	defer recoverInto(&err)
	const maxJPEGSide, smallestSide = 1<<16 - 1, 16
	pixels, err := decode(ctx, file, h, min(bounds.Side, maxJPEGSide))
	if err != nil {
		return nil, err
	}
	for rung := pixels; ; {
		turned := upright(rung, orientationOf(file))
		for _, quality := range [...]int{85, 70, 55, 40} {
			encoded, err := encode(ctx, turned, quality)
			if err != nil {
				return nil, err
			}
			if base64.StdEncoding.EncodedLen(len(encoded)) <= bounds.Bytes {
				return base64.StdEncoding.AppendEncode(nil, encoded), nil
			}
		}
		side := max(rung.Rect.Dx(), rung.Rect.Dy()) * 3 / 4
		if side < smallestSide {
			return nil, errors.New("no size fits the byte limit")
		}
		smaller := newCanvas(pixels.Rect.Size(), side)
		if err := smaller.draw(ctx, pixels); err != nil {
			return nil, err
		}
		rung = smaller.YCbCr
	}
}

// decode returns the image as it is stored, on white, and no larger than side.
func decode(ctx context.Context, file []byte, h Header, side int) (*image.YCbCr, error) {
	// The caller judged the memory this takes by h, so the decoder must agree.
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	if config.Width != h.Width || config.Height != h.Height {
		return nil, errors.New("the image disagrees with its header")
	}
	c := newCanvas(image.Pt(h.Width, h.Height), side)
	if c.drawBaseline(ctx, file) {
		return c.YCbCr, nil
	}
	src, _, err := image.Decode(cancellable{ctx, bytes.NewReader(file), max(len(file)/256, 16)})
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return c.YCbCr, c.draw(ctx, src)
}

// turns has what makes each EXIF orientation upright.
var turns = [9]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV,
	5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

func upright(pixels *image.YCbCr, orientation int) picture {
	if turn := turns[orientation]; turn != nil {
		return (*image.RGBA)(turn(pixels)) // which an opaque NRGBA also is, for the encoder's fast path
	}
	return pixels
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
