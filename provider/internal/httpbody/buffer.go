package httpbody

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/valyala/bytebufferpool"
)

// bodies recycles the memory of request bodies.
var bodies bytebufferpool.Pool

const (
	// smallBody is the size up to which a body is copied and sent from a bytes.Reader. net/http sends such a
	// reader in the same write as the header, and any other reader in a separate write.
	smallBody = 32 << 10
	// maxPooledBody keeps one huge request from pinning its memory.
	maxPooledBody = 32 << 20
)

// A Buffer is a pooled, reference-counted request body. It goes back to the pool when the transport and
// every reader are done with it. Returning it when RoundTrip ends would not be safe: net/http may read a
// request's body after that, and even after closing it.
type Buffer struct {
	*bytebufferpool.ByteBuffer
	refs atomic.Int32
}

var errBodyReleased = errors.New("turnwash: the request body was used after its round trip")

// NewBuffer returns an empty buffer. The caller holds its only reference.
func NewBuffer() *Buffer { return (&Buffer{ByteBuffer: bodies.Get()}).Retain() }

// Retain adds a reference, and returns b.
func (b *Buffer) Retain() *Buffer {
	b.refs.Add(1)
	return b
}

// Release drops a reference. The last one returns the memory to the pool. b may be nil.
func (b *Buffer) Release() {
	if b != nil && b.refs.Add(-1) == 0 && cap(b.B) <= maxPooledBody {
		bodies.Put(b.ByteBuffer)
	}
}

// Fill reads all of r, and charges the bytes to account. declared is the Content-Length, or negative if
// unknown. The buffer grows only as bytes arrive, because a client may declare a length that it never sends.
func (b *Buffer) Fill(r io.Reader, declared int64, account *Account) error {
	const firstPiece, growth, mostAtOnce = 32 << 10, 4, 256 << 10
	for data := b.B; ; {
		if len(data) == cap(data) {
			size := int64(max(growth*len(data), firstPiece))
			if declared >= int64(len(data)) {
				size = min(size, declared+1) // the extra byte leaves room for the read that returns EOF
			} else if len(data) > 4*mostAtOnce {
				size = int64(len(data)) * 3 / 2
			}
			data = append(make([]byte, 0, size), data...)
		}
		n, err := r.Read(data[len(data):min(cap(data), len(data)+mostAtOnce)])
		data = data[:len(data)+n]
		b.B = data
		if busy := account.reserve(int64(len(data)), declared); busy != nil {
			return busy
		}
		if errors.Is(err, io.EOF) {
			account.settle(int64(len(data)))
			return nil
		} else if err != nil {
			return err
		}
	}
}

// open returns a new reader, unless the buffer has been released.
func (b *Buffer) open() (io.ReadCloser, error) {
	for refs := b.refs.Load(); refs > 0; refs = b.refs.Load() {
		if b.refs.CompareAndSwap(refs, refs+1) {
			return &bodyReader{owner: b, rest: *bytes.NewReader(b.B)}, nil
		}
	}
	return nil, errBodyReleased
}

// Attach returns a shallow copy of req that has b as its body. The caller must hold a reference.
func (b *Buffer) Attach(req *http.Request) *http.Request {
	out := *req
	out.ContentLength, out.TransferEncoding, out.GetBody = int64(b.Len()), nil, b.open
	if b.Len() <= smallBody {
		own := bytes.Clone(b.B)
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(own)), nil }
	}
	out.Body, _ = out.GetBody()
	if b.Len() == 0 {
		_ = out.Body.Close()
		out.Body = http.NoBody
	}
	if req.Header["Content-Length"] != nil {
		out.Header = req.Header.Clone()
		out.Header.Set("Content-Length", strconv.Itoa(b.Len()))
	}
	return &out
}

// A bodyReader reads a Buffer, and holds a reference to it until Close.
type bodyReader struct {
	mu    sync.Mutex
	owner *Buffer // nil once closed
	rest  bytes.Reader
}

func (r *bodyReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.owner == nil {
		return 0, errBodyReleased
	}
	return r.rest.Read(p)
}

func (r *bodyReader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.owner.Release()
	r.owner, r.rest = nil, bytes.Reader{}
	return nil
}
