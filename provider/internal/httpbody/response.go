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
	// maxHead is how much is looked at: an error may quote the request, and a stream's preamble its tools.
	maxHead = 4 << 20
	// maxHold is how long a stream's preamble is held while waiting to see what follows it.
	maxHold = 10 * time.Second
	// maxTail is how long the end of a stream that has failed is waited for.
	maxTail = 250 * time.Millisecond
)

// A Failure is a response that refuses its request.
type Failure struct {
	// Status is 200 for an error inside a stream.
	Status int
	// Body is the error, decompressed.
	Body []byte
	head *head
}

// Release frees the connection for a retry. The response still has all of the error.
func (f *Failure) Release() {
	h := f.head
	if h.err == nil && f.Status == http.StatusOK {
		// Only the stream's end follows a failure, but its length or coding is wrong without that.
		timer := time.NewTimer(maxTail)
		defer timer.Stop()
		for h.pending == nil && h.more(timer.C) {
		}
		h.err, h.pending = cmp.Or(h.err, io.EOF), nil
	}
	if h.err != nil {
		_ = h.Close()
	}
}

// Inspect returns the failure in a response, or nil. If onOutput is not nil it also waits for
// the first output of a response with a status of 2xx, but holds back nothing from there on.
// It calls onOutput when that output comes, which may be while the caller reads the body.
func Inspect(resp *http.Response, onOutput func()) *Failure {
	isError := resp.StatusCode >= http.StatusBadRequest
	if !isError && (onOutput == nil || resp.StatusCode/100 != 2) {
		return nil
	}
	h := &head{rest: resp.Body}
	resp.Body = h
	timer := time.NewTimer(maxHold)
	defer timer.Stop()
	name := CodingOf(resp.Header)
	if isError {
		for h.more(timer.C) {
		}
		return &Failure{resp.StatusCode, decodePrefix(name, h.read), h}
	}
	w := watcher{contentType: resp.Header.Get("Content-Type")}
	judge := func(start []byte, err error) (outcome, []byte) {
		v, body := w.judge(decodePrefix(name, start), errors.Is(err, io.EOF))
		if v == hasOutput || v == undecided && len(start) >= maxHead {
			onOutput()
			return hasOutput, nil
		}
		return v, body
	}
	for goesOn := true; goesOn; {
		goesOn = h.more(timer.C)
		switch v, body := judge(h.read, h.err); v {
		case failed:
			return &Failure{http.StatusOK, body, h}
		case hasOutput:
			return nil
		default:
		}
	}
	resp.Body = &watched{ReadCloser: h, judge: judge}
	return nil
}

// A watched body is that of a response that had no output yet when it was handed on.
type watched struct {
	io.ReadCloser
	start []byte
	judge func([]byte, error) (outcome, []byte) // nil once there is a outcome
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if w.judge != nil {
		w.start = append(w.start, p[:n]...)
		if v, _ := w.judge(w.start, err); v != undecided {
			w.start, w.judge = nil, nil
		}
	}
	return n, err
}

// A head is a body whose start has been read.
type head struct {
	read    []byte
	err     error       // that reading ended with
	pending chan result // of a read that was not waited for
	rest    io.ReadCloser
	closed  sync.Once
}

type result struct {
	data []byte
	err  error
}

// more reads once, unless the time runs out, and reports whether it may be called again.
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
