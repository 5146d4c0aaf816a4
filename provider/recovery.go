package provider

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

// WithRecovery has a transport retry once when the provider refuses reasoning for
// a cause that the request does not show: a stale or foreign signature, reasoning
// that it cannot decrypt, or a missing linked item. The retry goes without signed
// reasoning. If that works, the transport remembers what was refused, and leaves
// it out of the conversation's later requests from the start.
//
// If the fault is another one, or there is nothing to leave out, the caller gets
// the original response.
func WithRecovery() Option { return func(c *config) { c.refused = new(refusals) } }

const staleSignature = "stale signature"

// hiddenFaults are fragments of the errors that a retry can mend, in lower case.
var hiddenFaults = []struct {
	fault     string
	fragments []string
}{
	{staleSignature, []string{"bound to a different conversation", "blocks in the latest assistant message cannot be modified"}},
	{"foreign signature", []string{
		"invalid `signature` in `thinking`", "invalid signature in thinking", "invalid `data` in `redacted_thinking`",
		"corrupted thought signature", "thought signature is not valid", "invalid thought signature",
	}},
	{"undecryptable reasoning", []string{"invalid_encrypted_content", "thinking_signature_invalid", "could not be verified"}},
	{"missing linked item", []string{"without its required", "item with id"}},
}

// maxErrorSize is how much of an error response is looked at.
const maxErrorSize = 64 << 10

// hiddenFault returns the fault that a response names, or "". The body can be
// read again afterwards.
func hiddenFault(resp *http.Response) string {
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity:
	default:
		return ""
	}
	head, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorSize)) // the caller's read meets the error again
	resp.Body = prepend(head, resp.Body)
	if resp.Header.Get("Content-Encoding") == "gzip" {
		if plain, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
			head, _ = io.ReadAll(io.LimitReader(plain, maxErrorSize))
		}
	}
	text := strings.ToLower(string(head))
	if strings.Contains(text, "previous_response_not_found") { // only the client has that history
		return ""
	}
	for _, f := range hiddenFaults {
		for _, fragment := range f.fragments {
			if strings.Contains(text, fragment) {
				return f.fault
			}
		}
	}
	return ""
}

func (x *exchange) recoverFrom(refusal *http.Response, first attempt) (*http.Response, error) {
	fault := hiddenFault(refusal)
	if fault == "" {
		return refusal, nil
	}
	var suspects []uint64
	insists := false
	x.target = first.report.Target
	second := x.prepare(x.recoveryRule(func(t *chain.Turn) bool {
		suspects = appendDigests(suspects, t)
		return true
	}), chain.Rule{Middleware: chain.Once(func(tr *chain.Transcript) {
		insists = tr.Member("thinking.block_binding.prefix_mismatch_behavior").Is("error")
	})})
	defer second.body.release()
	if insists && fault == staleSignature || second.report.Skipped != nil || bytes.Equal(second.body.buf.B, first.body.buf.B) {
		_ = second.req.Body.Close()
		return refusal, nil
	}
	_ = refusal.Body.Close()
	second.report.Retry = fault
	x.report(x.req, second.report)
	resp, err := x.send(second.req)
	if err == nil && resp.StatusCode < http.StatusBadRequest {
		x.refused.add(suspects)
	}
	return resp, err
}

// recoveryRule treats the turns that suspect picks as another model's.
func (x *exchange) recoveryRule(suspect func(*chain.Turn) bool) chain.Rule {
	return chain.Rule{Name: "recovery", Middleware: policy.ForeignReasoning(x.target.inCatalog(), x.Settings, suspect)}
}
