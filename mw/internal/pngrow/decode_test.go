package pngrow

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func chunk(name string, data []byte) []byte {
	c := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), name+string(data)...)
	return binary.BigEndian.AppendUint32(c, crc32.ChecksumIEEE(c[4:]))
}

// A recipe is the parts of a PNG before compression, so that a fuzzer can change them.
type recipe struct {
	size                          image.Point
	depth, colourType, interlaced byte
	palette, transparent, rows    []byte
}

func (r recipe) file() []byte {
	header := binary.BigEndian.AppendUint64(nil, uint64(r.size.X)<<32|uint64(r.size.Y))
	file := append([]byte(signature), chunk("IHDR", append(header, r.depth, r.colourType, 0, 0, r.interlaced))...)
	if len(r.palette) > 0 {
		file = append(file, chunk("PLTE", r.palette)...)
	}
	if len(r.transparent) > 0 {
		file = append(file, chunk("tRNS", r.transparent)...)
	}
	var compressed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&compressed, zlib.BestSpeed)
	_, _ = w.Write(r.rows)
	_ = w.Close()
	for part := range slices.Chunk(compressed.Bytes(), 100) {
		file = append(file, chunk("IDAT", part)...)
	}
	return append(file, chunk("IEND", nil)...)
}

// fill gives r rows with every filter type. Most differences are zero, as in a screenshot.
func (r *recipe) fill(random *rand.Rand) {
	grids := everyPixel
	if r.interlaced == 1 {
		grids = adam7
	}
	for _, g := range grids {
		width := (r.size.X - g.start.X + g.step.X - 1) / g.step.X
		for y := g.start.Y; y < r.size.Y && width > 0; y += g.step.Y {
			row := make([]byte, 1+(width*colourTypes[r.colourType].samples*int(r.depth)+7)/8)
			for range 1 + len(row)/12 {
				row[random.IntN(len(row))] = byte(random.Uint32())
			}
			row[0] = byte(random.IntN(filterPaeth + 1))
			r.rows = append(r.rows, row...)
		}
	}
}

// recipes returns every colour type and depth, interlaced or not, with transparency or without.
func recipes(size image.Point) (all []recipe) {
	random := rand.New(rand.NewPCG(1, 2))
	for colourType, kind := range colourTypes {
		for i := range 4 * len(kind.depths) {
			r := recipe{size: size, depth: byte(kind.depths[i/4]), colourType: byte(colourType), interlaced: byte(i % 2)}
			if colourType == indexed {
				r.palette = []byte{250, 0, 30, 1, 200, 3}
			}
			if i&2 != 0 && kind.samples%2 == 1 {
				r.transparent = make([]byte, 2*kind.samples)
			}
			r.fill(random)
			all = append(all, r)
		}
	}
	return all
}

func decoded(ctx context.Context, file []byte) (pixels []color.NRGBA, err error) {
	f, err := Open(file)
	if err != nil {
		return nil, err
	}
	err = f.Decode(ctx, func(row []byte) {
		for p := range slices.Chunk(row, f.Channels) {
			switch f.Channels {
			case 1:
				pixels = append(pixels, f.Palette[p[0]].(color.NRGBA))
			case 3:
				pixels = append(pixels, color.NRGBA{p[0], p[1], p[2], 0xff})
			default:
				pixels = append(pixels, color.NRGBA{p[0], p[1], p[2], p[3]})
			}
		}
	})
	return pixels, err
}

// requireLikeImagePNG requires the pixels that image/png decodes, and reports false if that refuses the file.
func requireLikeImagePNG(t *testing.T, file []byte) bool {
	t.Helper()
	got, gotErr := decoded(t.Context(), file)
	reference, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return false
	}
	require.NoError(t, gotErr)
	// The specification says to mask the unused bits of the transparent grey. image/png does not, so its alpha differs.
	f, _ := Open(file)
	var hasUnusedBits bool
	for c := range Chunks(file) {
		if c.Type() == "tRNS" {
			hasUnusedBits = f.colourType == grey && len(c.Data()) == 2 && int(c.Data()[1]) >= 1<<f.depth
		}
	}
	size := reference.Bounds().Size()
	require.Len(t, got, size.X*size.Y)
	for i := range got {
		c := reference.At(i%size.X, i/size.X)
		want, _ := color.NRGBAModel.Convert(c).(color.NRGBA)
		if wide, ok := c.(color.NRGBA64); ok {
			want = color.NRGBA{byte(wide.R >> 8), byte(wide.G >> 8), byte(wide.B >> 8), byte(wide.A >> 8)}
		}
		if hasUnusedBits {
			want.A = got[i].A
		}
		if got[i] != want {
			t.Fatalf("pixel %d: got %v, want %v", i, got[i], want)
		}
	}
	return true
}

func TestEveryKindMatchesImagePNG(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {3, 2}, {45, 37}} {
		for _, r := range recipes(size) {
			name := fmt.Sprintf("%v type %d depth %d interlaced %d tRNS %d", size, r.colourType, r.depth, r.interlaced, len(r.transparent))
			t.Run(name, func(t *testing.T) { require.True(t, requireLikeImagePNG(t, r.file())) })
		}
	}
}

func TestMoreBatchesThanBuffers(t *testing.T) {
	for interlaced := range byte(2) {
		r := recipe{size: image.Pt(700, 600), depth: 16, colourType: rgbAlpha, interlaced: interlaced}
		r.fill(rand.New(rand.NewPCG(3, 4)))
		require.True(t, requireLikeImagePNG(t, r.file()))
	}
}

func TestUnusedBitsOfTheTransparentGreyAreMasked(t *testing.T) {
	r := recipe{size: image.Pt(2, 1), depth: 1, colourType: grey, transparent: []byte{0x8f, 0xb2}, rows: []byte{0, 0b0100_0000}}
	got, err := decoded(t.Context(), r.file())
	require.NoError(t, err)
	require.Equal(t, []color.NRGBA{{}, {255, 255, 255, 255}}, got)
}

func TestDamageIsAnError(t *testing.T) {
	r := recipe{size: image.Pt(20, 20), depth: 8, colourType: rgb}
	r.fill(rand.New(rand.NewPCG(5, 6)))
	file := r.file()
	const lastChecksums = 2*12 + 4 + 8 // IEND, and an IDAT that may hold only the end of the zlib stream
	for end := range len(file) - lastChecksums {
		_, err := decoded(t.Context(), file[:end])
		require.Error(t, err, "cut off at %d", end)
	}
	flipped := slices.Clone(file)
	flipped[len(file)/2] ^= 1
	_, err := decoded(t.Context(), flipped)
	require.Error(t, err)

	r.rows[0] = 9
	_, err = decoded(t.Context(), r.file())
	require.ErrorContains(t, err, "unknown filter type 9")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = decoded(cancelled, file)
	require.ErrorIs(t, err, context.Canceled)
}

// FuzzRows compares with image/png on files whose checksums and compression are valid.
func FuzzRows(f *testing.F) {
	for _, r := range recipes(image.Pt(11, 5)) {
		f.Add(byte(r.size.X), byte(r.size.Y), r.depth, r.colourType, r.interlaced, r.palette, r.transparent, r.rows)
	}
	f.Fuzz(func(t *testing.T, width, height, depth, colourType, interlaced byte, palette, transparent, rows []byte) {
		r := recipe{image.Pt(int(width), int(height)), depth, colourType, interlaced, palette, transparent, rows}
		requireLikeImagePNG(t, r.file())
	})
}

// FuzzChunks compares with image/png on any arrangement of chunks. It corrects their checksums first.
func FuzzChunks(f *testing.F) {
	for _, r := range recipes(image.Pt(3, 2)) {
		f.Add(r.file())
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		file = slices.Clone(file)
		for c := range Chunks(file) {
			copy(c, chunk(c.Type(), c.Data()))
		}
		if config, err := png.DecodeConfig(bytes.NewReader(file)); err != nil {
			_, _ = Open(file) // must not panic
		} else if max(config.Width, config.Height) <= 256 {
			requireLikeImagePNG(t, file)
		}
	})
}
