package httpbody

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// An outcome is what the start of a response with status 200 shows.
type outcome uint8

const (
	undecided outcome = iota // there have been only opening events, such as message_start
	hasOutput
	failed
)

// A watcher tells whether a response fails before its first output.
type watcher struct {
	contentType string
	checked     int // how many bytes of opening events have been checked
}

// check is given the whole body so far, decompressed. If the outcome is failed, it also returns the error.
func (w *watcher) check(body []byte, complete bool) (outcome, []byte) {
	next := nextEvent
	switch {
	case strings.Contains(w.contentType, "amazon.eventstream"):
		next = nextFrame
	case !strings.Contains(w.contentType, "event-stream") && !looksLikeEvents.Match(body[:min(len(body), 16)]):
		return checkJSON(body, complete)
	}
	for w.checked < len(body) {
		v, payload, size := next(body[w.checked:], complete)
		if v != undecided {
			return v, payload
		}
		if size == 0 {
			break
		}
		w.checked += size
	}
	return undecided, nil
}

const (
	// looksLikeEvents recognizes server-sent events, which some backends send without a content type.
	looksLikeEvents lazyregexp.Regexp = `^(event|data):`
	// preamble matches the names of the events that come before any output.
	preamble lazyregexp.Regexp = `^(ping|keep-?alive|message_start|response\.(created|queued|in_progress|metadata)|` +
		`interaction\.(created|status_update|in_progress)|codex\..*)$`
	noError       lazyregexp.Regexp = `^(false|0|\{(\s*"\w+"\s*:\s*(null|false|0|"")\s*,?)*\s*\})$`
	exceptionType lazyregexp.Regexp = `:exception-type\W*(\w+)`
)

// checkJSON checks the first object of a body that is a single JSON answer, a stream of JSON lines, or a
// streamed array.
func checkJSON(body []byte, complete bool) (outcome, []byte) {
	body = bytes.Trim(body, "[ \t\r\n")
	line, _, _ := bytes.Cut(body, []byte("\n"))
	mayBeWhole := complete || bytes.HasSuffix(body, []byte("}")) || bytes.HasSuffix(line, []byte("}")) ||
		bytes.Contains(body, []byte("\n}"))
	var first response
	switch {
	case len(body) == 0, !mayBeWhole && (body[0] == '{' || len(body) < len("event:")):
		return undecided, nil
	case errors.Is(json.NewDecoder(bytes.NewReader(body)).Decode(&first), io.ErrUnexpectedEOF) && body[0] == '{':
		return undecided, nil
	case first.hasOutput():
	case first.Status == "failed":
		return failed, first.failure()
	case first.Type == "error", first.Status == "" && isError(first.Error):
		return failed, body
	}
	return hasOutput, nil
}

// A response is an answer that is not streamed, or the last event of a Responses stream.
type response struct {
	Type, Status  string
	Error, Errors json.RawMessage
	// Each API keeps the model's output in one of these members.
	Output, Content, Candidates, Steps json.RawMessage
	Choices                            []struct {
		Message, Delta map[string]json.RawMessage
		Finish         string `json:"finish_reason"`
	}
	ErrorType json.RawMessage `json:"error_type"`
}

// hasOutput reports whether the model has produced anything. Output is billed, so a response that has some
// is never retried, even if it has an error too.
func (r *response) hasOutput() bool {
	for _, choice := range r.Choices {
		if choice.Finish != "" && choice.Finish != "error" {
			return true
		}
		for _, members := range []map[string]json.RawMessage{choice.Message, choice.Delta} {
			for name, v := range members {
				if name != "role" && isSet(v) {
					return true
				}
			}
		}
	}
	return isSet(r.Output) || isSet(r.Content) || isSet(r.Candidates) || isSet(r.Steps)
}

// isError reports whether a member "error" holds a real error. Some gateways send false or {"code":0} on
// success.
func isError(v json.RawMessage) bool { return isSet(v) && !noError.Match(v) }

// failure returns only the error of a failed response. The rest repeats the request's settings, whose words
// would mislead package apierror.
func (r *response) failure() []byte {
	if isSet(r.ErrorType) && isSet(r.Error) {
		return fmt.Appendf(nil, `{"error_type":%s,"error":%s}`, r.ErrorType, r.Error)
	}
	if !isSet(r.Error) && isSet(r.Errors) {
		return fmt.Appendf(nil, `{"errors":%s}`, r.Errors)
	}
	return r.Error
}

// nextEvent checks the first server-sent event in body. The size is zero if that event is not complete yet.
func nextEvent(body []byte, complete bool) (_ outcome, payload []byte, size int) {
	if end := eventEnd(body); end > 0 {
		body = body[:end]
	} else if !complete {
		return undecided, nil, 0
	}
	var name string
	for line := range bytes.Lines(body) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			payload = append(payload, data...)
		} else if event, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			name = string(bytes.TrimSpace(event))
		} else if data, ok := bytes.CutPrefix(line, []byte("error:")); ok {
			name, payload = "error", data
		}
	}
	var e event
	isJSON := json.Unmarshal(payload, &e) == nil
	data := string(bytes.TrimSpace(payload))
	switch name = cmp.Or(e.Type, e.EventType, name); {
	case e.hasOutput(), name == "response.failed" && e.Response.hasOutput():
	case name == "response.failed":
		return failed, e.Response.failure(), len(body)
	case name == "error", isError(e.Error):
		return failed, payload, len(body)
	case data == "", data == "[DONE]", preamble.MatchString(name), isJSON && e.Choices != nil:
		return undecided, nil, len(body)
	}
	return hasOutput, nil, len(body)
}

// eventEnd returns the offset after the first empty line, or zero.
func eventEnd(body []byte) (end int) {
	for line := range bytes.Lines(body) {
		end += len(line)
		if end > len(line) && (string(line) == "\n" || string(line) == "\r\n") {
			return end
		}
	}
	return 0
}

type event struct {
	response
	Response  response
	EventType string `json:"event_type"`
}

func isSet(v json.RawMessage) bool { return !chain.Value(v).Empty() }

// nextFrame checks the first frame of an Amazon event stream. A frame has two lengths and a checksum, then
// the headers, the payload and another checksum.
func nextFrame(body []byte, _ bool) (_ outcome, payload []byte, size int) {
	const prelude, checksum = 12, 4
	if len(body) < prelude {
		return undecided, nil, 0
	}
	total, headerSize := int64(binary.BigEndian.Uint32(body)), int64(binary.BigEndian.Uint32(body[4:]))
	switch {
	case prelude+headerSize+checksum > total:
		return hasOutput, nil, 0
	case total > int64(len(body)):
		return undecided, nil, 0
	}
	headers := body[prelude : prelude+headerSize]
	switch exception := exceptionType.Compiled().FindSubmatch(headers); {
	case exception != nil:
		message := chain.Quote(string(body[prelude+headerSize : total-checksum]))
		return failed, fmt.Appendf(nil, `{"type":"%s","message":%s}`, exception[1], string(message)), int(total)
	case bytes.Contains(headers, []byte("messageStart")):
		return undecided, nil, int(total)
	}
	return hasOutput, nil, int(total)
}
