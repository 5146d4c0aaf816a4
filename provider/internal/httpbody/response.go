// Package httpbody handles the bodies of HTTP requests and responses for the transport: pooled buffers,
// compression, the memory budget, and looking for an error at the start of a response.
package httpbody

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	// maxHead is how much of a response is inspected. It is large because an error may quote the request,
	// and a stream's opening events may repeat its tools.
	maxHead = 4 << 20
	// maxHold is how long a stream's opening events are held back, to see whether output or an error
	// follows.
	maxHold = 10 * time.Second
	// maxTail is how long to wait for a stream to end after its error event.
	maxTail = 250 * time.Millisecond
)

// A Failure is a response that refuses its request.
type Failure struct {
	// Status is 200 for an error inside a stream.
	Status int
	// Body is the error, decompressed.
	Body []byte
	// RetryAfter is how long the provider asks a retry to wait, or zero. Lasting is set if it says that the
	// same request would fail again.
	RetryAfter time.Duration
	Lasting    bool
	head       *head
}

// Release frees the connection for a retry. The whole error can still be read from the response.
func (f *Failure) Release() {
	h := f.head
	if h.err == nil && f.Status == http.StatusOK {
		// Read the little that follows the error event. Without it the body would not match its
		// Content-Length, or could not be decompressed.
		for timeout := time.After(maxTail); h.pending == nil && h.more(timeout); {
		}
		h.err, h.pending = cmp.Or(h.err, io.EOF), nil
	}
	if h.err != nil {
		_ = h.Close()
	}
}

// Inspect returns the failure in a response, or nil. It leaves the whole body to be read.
//
// If onOutput is not nil, Inspect also reads a 2xx response up to the model's first output, to catch an
// error inside a stream, and calls onOutput when that output comes. If the output is late, Inspect returns
// first, and onOutput is called while the caller reads the body.
func Inspect(resp *http.Response, onOutput func()) *Failure {
	isError := resp.StatusCode >= http.StatusBadRequest
	if !isError && (onOutput == nil || resp.StatusCode/100 != 2) {
		return nil
	}
	h := &head{rest: resp.Body}
	resp.Body = h
	timeout := time.After(maxHold)
	name := CodingOf(resp.Header)
	if isError {
		for h.more(timeout) {
		}
		return &Failure{
			Status: resp.StatusCode, Body: decodePrefix(name, h.read), head: h,
			RetryAfter: retryAfter(resp.Header), Lasting: resp.Header.Get("X-Should-Retry") == "false",
		}
	}
	w := watcher{contentType: resp.Header.Get("Content-Type")}
	check := func(start []byte, err error) (outcome, []byte) {
		v, body := w.check(decodePrefix(name, start), errors.Is(err, io.EOF))
		if v == hasOutput || v == undecided && len(start) >= maxHead {
			onOutput()
			return hasOutput, nil
		}
		return v, body
	}
	for goesOn := true; goesOn; {
		goesOn = h.more(timeout)
		switch v, body := check(h.read, h.err); v {
		case failed:
			return &Failure{Status: http.StatusOK, Body: body, RetryAfter: retryAfter(resp.Header), head: h}
		case hasOutput:
			return nil
		}
	}
	resp.Body = &watched{ReadCloser: h, check: check}
	return nil
}

func retryAfter(header http.Header) time.Duration {
	for _, text := range [...]string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"} {
		if wait, err := time.ParseDuration(text); err == nil {
			return max(wait, 1)
		}
	}
	return 0
}

// A watched body belongs to a response that was handed to the caller before it had any output. It goes on
// looking for the first output as the caller reads.
type watched struct {
	io.ReadCloser
	start []byte
	check func([]byte, error) (outcome, []byte) // nil once the outcome is known
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if w.check != nil {
		w.start = append(w.start, p[:n]...)
		if v, _ := w.check(w.start, err); v != undecided {
			w.start, w.check = nil, nil
		}
	}
	return n, err
}

// A head is a response body whose start has been read ahead. Read returns that start, and then the rest.
type head struct {
	read    []byte      // read ahead, and not yet returned
	err     error       // the error that ended reading ahead, if any
	pending chan result // delivers the result of a read that timed out
	rest    io.ReadCloser
	closed  sync.Once
}

type result struct {
	data []byte
	err  error
}

// more reads ahead once, or gives up when timeout fires. It reports whether it may be called again.
func (h *head) more(timeout <-chan time.Time) bool {
	h.pending = make(chan result, 1)
	go func(into chan<- result, size int) {
		data := make([]byte, size)
		n, err := h.rest.Read(data)
		into <- result{data[:n], err}
	}(h.pending, min(max(len(h.read), 4<<10), 64<<10))
	select {
	case r := <-h.pending:
		h.take(r)
		return h.err == nil && len(h.read) < maxHead
	case <-timeout:
		return false
	}
}

func (h *head) take(r result) { h.read, h.err, h.pending = append(h.read, r.data...), r.err, nil }

func (h *head) Read(p []byte) (int, error) {
	if len(h.read) == 0 && h.pending != nil {
		h.take(<-h.pending)
	}
	switch {
	case len(h.read) > 0:
		n := copy(p, h.read)
		h.read = h.read[n:]
		return n, nil
	case h.err != nil:
		return 0, h.err
	}
	return h.rest.Read(p)
}

func (h *head) Close() (err error) {
	h.closed.Do(func() { err = h.rest.Close() })
	return err
}
