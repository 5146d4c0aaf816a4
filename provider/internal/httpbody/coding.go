package httpbody

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/andybalholm/brotli/matchfinder"
	"github.com/klauspost/compress/zstd"
)

var errUnknownCoding = errors.New("the coding is not gzip, deflate, br or zstd")

// CodingOf returns the coding that a header names, or "" for none.
func CodingOf(header http.Header) string {
	name := strings.ToLower(strings.TrimSpace(header.Get("Content-Encoding")))
	if name == "identity" {
		return ""
	}
	return name
}

// decodePrefix returns as much of the start of a compressed body as can be decompressed.
func decodePrefix(name string, start []byte) []byte {
	if name == "" {
		return start
	}
	decoder, err := NewDecoder(name, bytes.NewReader(start))
	if err != nil {
		return nil
	}
	defer decoder.Close()
	plain, _ := io.ReadAll(io.LimitReader(decoder, maxHead)) // an error is expected, since the body is cut short
	return plain
}

// NewDecoder returns a reader that decompresses r from the named coding.
func NewDecoder(name string, r io.Reader) (io.ReadCloser, error) {
	switch name {
	case "gzip", "x-gzip":
		return gzip.NewReader(r)
	case "deflate":
		return zlib.NewReader(r)
	case "br":
		return io.NopCloser(brotli.NewReader(r)), nil
	case "zstd":
		const maxWindow = 32 << 20 // HTTP allows 8 MiB; a few bytes must not reserve much more
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errUnknownCoding
}

// NewEncoder returns a writer that compresses to w, at a level that favours speed.
func NewEncoder(name string, w io.Writer) (io.WriteCloser, error) {
	switch name {
	case "gzip", "x-gzip":
		return gzip.NewWriterLevel(w, gzip.BestSpeed)
	case "deflate":
		return zlib.NewWriterLevel(w, zlib.BestSpeed)
	case "br":
		// NewWriterLevel would link the encoders of all levels, with their tables.
		finder, encoder := &matchfinder.ZFast{MaxDistance: 1 << 20}, new(brotli.Encoder)
		return &matchfinder.Writer{Dest: w, MatchFinder: finder, Encoder: encoder, BlockSize: 1 << 16}, nil
	case "zstd":
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	}
	return nil, errUnknownCoding
}
