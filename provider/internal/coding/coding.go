// Package coding reads and writes the content codings of HTTP.
package coding

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// ErrUnknown says that a coding is not gzip, deflate, br or zstd.
var ErrUnknown = errors.New("the coding is not gzip, deflate, br or zstd")

// Of returns the coding that a header names, or "" for none.
func Of(header http.Header) string {
	name := strings.ToLower(strings.TrimSpace(header.Get("Content-Encoding")))
	if name == "identity" {
		return ""
	}
	return name
}

// Decode writes at most limit bytes of the plain data to w. After an error, such as
// for data that is cut short, w has all that came before it.
func Decode(w io.Writer, name string, data []byte, limit int) error {
	plain, err := NewReader(name, bytes.NewReader(data))
	if err != nil {
		return err
	}
	defer plain.Close()
	_, err = io.Copy(w, io.LimitReader(plain, int64(limit)))
	return err
}

// NewReader returns a reader of the plain data.
func NewReader(name string, r io.Reader) (io.ReadCloser, error) {
	switch name {
	case "":
		return io.NopCloser(r), nil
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
	return nil, ErrUnknown
}

// Encode writes data to w in a coding, at a level that favours speed.
func Encode(w io.Writer, name string, data []byte) error {
	packed, err := writer(name, w)
	if err != nil {
		return err
	}
	_, err = packed.Write(data)
	return errors.Join(err, packed.Close())
}

func writer(name string, w io.Writer) (io.WriteCloser, error) {
	switch name {
	case "gzip", "x-gzip":
		return gzip.NewWriterLevel(w, gzip.BestSpeed)
	case "deflate":
		return zlib.NewWriterLevel(w, zlib.BestSpeed)
	case "br":
		return brotli.NewWriterLevel(w, 1), nil
	case "zstd":
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	}
	return nil, ErrUnknown
}
