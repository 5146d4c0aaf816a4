// Agenttest is the fake provider of run.sh, which tries turnwash with real coding agents.
// It prints its URL, and the script steers it through the paths under /fake.
package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/turnwash/turnwash/provider/providertest"
)

func main() {
	fake := providertest.NewServer()
	last := func() providertest.Request {
		requests := fake.Requests()
		return requests[len(requests)-1]
	}
	mux := http.NewServeMux()
	mux.Handle("POST /", fake)
	mux.HandleFunc("GET /v1/responses", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUpgradeRequired) // the fake has no WebSocket
	})
	mux.HandleFunc("POST /fake/call-twice", func(_ http.ResponseWriter, r *http.Request) {
		call := providertest.Call{Name: r.FormValue("tool"), Arguments: r.FormValue("arguments")}
		fake.Script(providertest.Answer{Calls: []providertest.Call{call, call}})
	})
	mux.HandleFunc("POST /fake/expire", func(_ http.ResponseWriter, r *http.Request) { fake.MarkStale(r.FormValue("value")) })
	mux.HandleFunc("GET /fake/verdict", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, last().Err) })
	mux.HandleFunc("GET /fake/request", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(last().Body) })
	fmt.Println(httptest.NewServer(mux).URL)
	select {}
}
