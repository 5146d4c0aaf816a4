package providertest

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// Reply is the text with which a [Server] answers a request that it accepts,
// unless a script says otherwise.
const Reply = "Hello from providertest."

// A Server is a fake of every provider, listening on loopback. It judges each
// request as [Check] does. It refuses with the first fault, in the error shape of
// the API, or answers with [Reply] or from its script (see [Server.Script]), streamed
// if the request asks for that. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, such as http://127.0.0.1:4242. A client may add any prefix to the path of
	// an API.
	URL string

	listener *httptest.Server

	mu       sync.Mutex
	requests []Request
	stale    []string
	limits   Limits
	script   func(int, Request) Answer
	turn     int // requests that have reached the script
	replies  int // scripted replies so far; the count goes into their ids
	calls    int // scripted calls so far; the count goes into their ids
}

// A Request is a request that a [Server] received.
type Request struct {
	URL    string // with the host that the client addressed
	Header http.Header
	Body   []byte
	Err    error // why it was refused, or nil
}

// NewServer starts a server. The caller should call Close when finished.
func NewServer() *Server {
	s := new(Server)
	s.listener = httptest.NewServer(s)
	s.URL = s.listener.URL
	return s
}

// Close shuts the server down, and waits for requests in flight.
func (s *Server) Close() { s.listener.Close() }

// Requests returns the requests received so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// MarkStale makes the server refuse any later request that contains one of the values as a reasoning
// signature, as redacted or encrypted reasoning, or as the id of a Responses item. Give each value as
// it is spelled in the JSON. Real providers refuse such values for causes that a request does not
// show, such as a change of account.
func (s *Server) MarkStale(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = append(s.stale, values...)
}

// Transport returns a RoundTripper that delivers every request to the server,
// whatever its URL. The server then acts as the provider at that URL, so a client
// can keep its real base URL.
func (s *Server) Transport() http.RoundTripper { return loopbackTransport{s.listener} }

type loopbackTransport struct{ to *httptest.Server }

func (d loopbackTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	local := req.Clone(req.Context())
	local.Host = cmp.Or(req.Host, req.URL.Host)
	local.URL.Scheme, local.URL.Host = "http", d.to.Listener.Addr().String()
	return d.to.Client().Transport.RoundTrip(local)
}

// ServeHTTP handles one request. A test can call it from a handler of its own, to inject faults or to
// check credentials.
func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	u := *req.URL
	u.Scheme, u.Host = "http", req.Host

	request := Request{URL: u.String(), Header: req.Header.Clone(), Body: body}

	s.mu.Lock()
	r := examine(&u, body, s.stale)
	r.enforce(s.limits, len(body))
	request.Err = errors.Join(r.refusals...)
	index := len(s.requests)
	s.requests = append(s.requests, request)
	script, turn := s.script, s.turn
	scripted := script != nil && request.Err == nil && r.purpose == generating
	if scripted {
		s.turn++
	}
	s.mu.Unlock()

	out := reply{number: 1, text: Reply}
	if scripted {
		// The lock is not held, so that the script may wait or use the server.
		out = s.applyAnswer(script(turn, request), r, index)
	}
	if first, isRefused := errors.AsType[*Refusal](at(r.refusals, 0)); isRefused {
		r.writeRefusal(w, first)
	} else {
		r.answer(w, r, out)
	}
}
