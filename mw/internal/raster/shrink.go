package raster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers its decoder, which returns the first frame
	"io"

	"github.com/cloudwego/base64x"

	"github.com/turnwash/turnwash/mw/internal/baseline"
)

// Bounds are what an image must fit.
type Bounds struct {
	Side  int // in pixels
	Bytes int // of base64
	// KeepColours makes Shrink fail if it cannot copy the file's description of its colours.
	KeepColours bool
}

// MediaType is the type of what Shrink makes.
const MediaType = "image/jpeg"

// qualities are tried in order, until the JPEG is small enough.
var qualities = [...]int{85, 70, 55, 40}

// Shrink returns an image file as an upright JPEG within the bounds, in base64. It keeps the
// colour profile, lowers the quality before the size, and never enlarges. h must be the file's
// header. The same input always gives the same bytes.
func Shrink(ctx context.Context, file []byte, h Header, bounds Bounds) (data []byte, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the decoder panicked: %v", failure)
		}
	}()
	meta := metadataOf(file, h)
	if meta.otherColours && bounds.KeepColours {
		return nil, errors.New("a JPEG would show other colours")
	}
	if len(meta.profile) > bounds.Bytes/2 {
		meta.profile = nil // it would leave no room for the pixels
	}
	const libjpegMaxSide = 65_500
	largest, err := meta.decodeUpright(ctx, file, h, min(bounds.Side, libjpegMaxSide))
	for c := largest; err == nil; {
		for i, quality := range qualities {
			encoder := c.encoder.wait()
			if i > 0 {
				encoder = meta.newEncoder(c, quality)
			}
			encoded := encoder.Finish(meta.profileSegment())
			if length := base64x.StdEncoding.EncodedLen(len(encoded)); length <= bounds.Bytes {
				data = make([]byte, length)
				base64x.StdEncoding.Encode(data, encoded)
				return data, nil
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		const smallestSide = 16
		side := max(c.Rect.Dx(), c.Rect.Dy()) * 3 / 4
		if side < smallestSide {
			return nil, errors.New("no size fits the byte limit")
		}
		c = meta.canvasWithEncoder(largest.Rect.Size(), side)
		err = c.draw(ctx, largest.YCbCr)
	}
	return nil, errors.Join(ctx.Err(), err)
}

// decodeUpright returns the file's image on a canvas whose longer side is at most side.
func (m metadata) decodeUpright(ctx context.Context, file []byte, h Header, side int) (*canvas, error) {
	turn, size := m.turn(), image.Pt(h.Width, h.Height)
	if turn == nil {
		c := m.canvasWithEncoder(size, side)
		return c, c.drawFile(ctx, file, h)
	}
	stored := newCanvas(size, side)
	if err := stored.drawFile(ctx, file, h); err != nil {
		return nil, err
	}
	turned := turn(stored.YCbCr)
	c := m.canvasWithEncoder(turned.Rect.Size(), side)
	return c, c.draw(ctx, turned)
}

// canvasWithEncoder returns a canvas that is encoded at the best quality while it is drawn.
func (m metadata) canvasWithEncoder(source image.Point, side int) *canvas {
	c := newCanvas(source, side)
	c.encoder = &follower{newEncoder: func() *baseline.Encoder { return m.newEncoder(c, qualities[0]) }}
	return c
}

func (m metadata) newEncoder(c *canvas, quality int) *baseline.Encoder {
	return baseline.NewEncoder(c.YCbCr, m.colourSpace() == "GRAY", quality) // a grey profile needs a grey JPEG
}

// errWrongSize guards the limits on memory, which were checked against the size in the Header.
var errWrongSize = errors.New("the image's size differs from that in its header")

func (c *canvas) drawFile(ctx context.Context, file []byte, h Header) error {
	switch h.MediaType {
	case "image/png":
		return c.drawPNG(ctx, file)
	case "image/jpeg":
		return c.drawJPEG(ctx, file)
	case "image/webp":
		return c.drawWebP(ctx, file)
	}
	return c.drawWhole(ctx, file)
}

// drawWhole decodes the full bitmap with the decoder that package image has for the format.
func (c *canvas) drawWhole(ctx context.Context, file []byte) error {
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return err
	}
	if image.Pt(config.Width, config.Height) != c.source {
		return errWrongSize
	}
	src, format, err := image.Decode(newCancellable(ctx, file))
	if err != nil {
		return err
	}
	if m, ok := src.(*image.Gray); ok && format == "tiff" {
		correctFax(file, m)
	}
	if m, ok := src.(*image.NRGBA); ok && format == "bmp" && isInvisible(m) {
		makeOpaque(m) // the fourth byte of each pixel was padding, as browsers also assume
	}
	return c.draw(ctx, src)
}

// A cancellable is a reader that fails once the context ends, which stops the decoder that reads from it.
type cancellable struct {
	ctx context.Context
	io.Reader
	step int // the most bytes for one Read, since a few bytes can decode to many pixels
}

func newCancellable(ctx context.Context, file []byte) cancellable {
	return cancellable{ctx, bytes.NewReader(file), max(len(file)/256, 16)}
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p[:min(len(p), c.step)])
}
