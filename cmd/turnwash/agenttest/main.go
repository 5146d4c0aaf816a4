// Agenttest is a fake provider for run.sh, the script that tests turnwash with real coding agents.
// It prints its URL, and the script controls it by requests to the paths under /fake.
package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync/atomic"

	"github.com/turnwash/turnwash/provider/providertest"
)

func main() {
	fake := providertest.NewServer()
	last := func() providertest.Request {
		requests := fake.Requests()
		return requests[len(requests)-1]
	}
	mux := http.NewServeMux()
	var disliked atomic.Pointer[regexp.Regexp]
	mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the fake refuses a body that is cut short
		if pattern := disliked.Load(); pattern != nil && pattern.Match(body) {
			http.Error(w, `{"message":"Improperly formed request."}`, http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		fake.ServeHTTP(w, r)
	})
	mux.HandleFunc("POST /fake/dislike", func(_ http.ResponseWriter, r *http.Request) {
		disliked.Store(regexp.MustCompile(r.FormValue("pattern")))
	})
	mux.HandleFunc("POST /fake/limit", func(_ http.ResponseWriter, r *http.Request) {
		tokens, _ := strconv.Atoi(r.FormValue("tokens")) // zero is no limit
		fake.SetLimits(providertest.Limits{Tokens: tokens})
	})
	mux.HandleFunc("GET /v1/responses", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUpgradeRequired) // the fake has no WebSocket
	})
	mux.HandleFunc("POST /fake/call-twice", func(_ http.ResponseWriter, r *http.Request) {
		call := providertest.Call{Name: r.FormValue("tool"), Arguments: r.FormValue("arguments")}
		fake.Script(providertest.Answer{Calls: []providertest.Call{call, call}})
	})
	mux.HandleFunc("POST /fake/expire", func(_ http.ResponseWriter, r *http.Request) {
		fake.MarkStale(r.FormValue("value"))
	})
	mux.HandleFunc("GET /fake/verdict", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, last().Err) })
	mux.HandleFunc("GET /fake/request", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(last().Body) })
	fmt.Println(httptest.NewServer(mux).URL)
	select {}
}
