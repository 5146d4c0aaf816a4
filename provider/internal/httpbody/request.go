package httpbody

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/turnwash/turnwash/codec"
)

// ErrEncoded says that a request's body cannot be decompressed.
var ErrEncoded = errors.New("the body is compressed, and cannot be read")

// A Body is what has been read of a request's body. The zero value is a body that was left unread.
type Body struct {
	// Err says why Plain is not the whole body: it is too large, or cannot be decompressed.
	Err error

	coding string
	// received is the body as it came, and plain is that decompressed. They may be the same buffer.
	received, plain *Buffer
	rest            io.ReadCloser // what follows received, if the body is too large
}

// Read reads a request's body, up to limit bytes before and after decompression. It closes the body unless
// that is larger. Release the result even after an error.
func Read(req *http.Request, limit int, account *Account) (b Body, err error) {
	b.coding, b.received = CodingOf(req.Header), NewBuffer()
	err = b.received.Fill(io.LimitReader(req.Body, int64(limit)+1), min(req.ContentLength, int64(limit)+1), account)
	if err == nil && b.received.Len() > limit {
		b.rest = req.Body
		b.received.Retain() // the request goes on reading from it, so it must not return to the pool
	} else {
		_ = req.Body.Close()
	}
	if err != nil {
		return b, fmt.Errorf("reading the request body: %w", err)
	}
	if b.coding == "" {
		b.plain = b.received.Retain()
	} else if err := b.decompress(limit, account); errors.Is(err, ErrBusy) {
		return b, err
	} else if err != nil {
		b.Err = fmt.Errorf("%w: %w", ErrEncoded, err)
	}
	if b.rest != nil || b.plain.Len() > limit {
		b.Err = &codec.LimitError{Limit: limit}
	}
	return b, nil
}

func (b *Body) decompress(limit int, account *Account) error {
	b.plain = NewBuffer()
	decoder, err := NewDecoder(b.coding, bytes.NewReader(b.received.B))
	if err != nil {
		return err
	}
	defer decoder.Close()
	return b.plain.Fill(io.LimitReader(decoder, int64(limit)+1), -1, account)
}

// Plain returns the body, decompressed, as far as it could be read.
func (b *Body) Plain() []byte {
	if b.plain == nil {
		return nil
	}
	return b.plain.B
}

// Release ends all use of b, except by the requests that were made from it.
func (b *Body) Release() {
	b.received.Release()
	b.plain.Release()
}

// Restore returns a request like req, from which b was read, that sends the body as it came.
func (b *Body) Restore(req *http.Request) *http.Request {
	switch {
	case b.received == nil:
		return req
	case b.rest == nil:
		return b.received.Attach(req)
	}
	out := *req
	out.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(b.received.B), b.rest), b.rest}
	return &out
}

// Encode returns other content compressed as b was. The result is valid as long as content is.
func (b *Body) Encode(content *Buffer) (*Buffer, error) {
	if b.coding == "" {
		return content, nil
	}
	packed := NewBuffer() // not released; the garbage collector frees it with the request
	w, err := NewEncoder(b.coding, packed)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(content.B)
	return packed, errors.Join(err, w.Close())
}
