package refusal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// A Verdict is what the start of a response with status 200 shows.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota // there has been nothing but a preamble
	Output
	Failure
)

// A Watcher tells whether a response fails before its first output.
type Watcher struct {
	// ContentType is that of the response.
	ContentType string
	judged      int // the length of the preamble so far
}

// Judge takes all of the body that has come so far, decoded. With Failure it returns the error.
func (w *Watcher) Judge(body []byte, complete bool) (Verdict, []byte) {
	next := nextEvent
	switch {
	case strings.Contains(w.ContentType, "amazon.eventstream"):
		next = nextFrame
	case !strings.Contains(w.ContentType, "event-stream") && !looksLikeEvents.Match(body[:min(len(body), 16)]):
		return judgeJSON(body, complete)
	}
	for w.judged < len(body) {
		verdict, payload, size := next(body[w.judged:], complete)
		if verdict != Undecided {
			return verdict, payload
		}
		if size == 0 {
			break
		}
		w.judged += size
	}
	return Undecided, nil
}

var (
	// Some backends send events without a content type.
	looksLikeEvents = regexp.MustCompile(`^(event|data):`)
	errorObject     = regexp.MustCompile(`^\[?\s*\{\s*("type"\s*:\s*"error"|"error"\s*:\s*[{"])`)
)

// judgeJSON is for whole answers, and for streams of lines or of an array's elements.
func judgeJSON(body []byte, complete bool) (Verdict, []byte) {
	const enough = 24
	body = bytes.TrimSpace(body)
	isError := errorObject.Match(body[:min(len(body), 4*enough)])
	switch {
	case isError && (complete || json.Valid(body)):
		return Failure, body
	case isError, len(body) < enough && !bytes.HasSuffix(body, []byte("}")):
		return Undecided, nil
	}
	return Output, nil
}

// nextEvent judges one server-sent event. Its size is zero if it has not ended.
func nextEvent(body []byte, complete bool) (_ Verdict, payload []byte, size int) {
	if end := eventEnd(body); end > 0 {
		body = body[:end]
	} else if !complete {
		return Undecided, nil, 0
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
	switch name = cmp.Or(e.Type, name); {
	case name == "response.failed" && isSet(e.Response.Error):
		return Failure, e.Response.Error, len(body)
	case name == "error", name == "response.failed", isSet(e.Error):
		return Failure, payload, len(body)
	case len(bytes.TrimSpace(payload)) == 0, preamble.MatchString(name), isJSON && e.opensChat():
		return Undecided, nil, len(body)
	}
	return Output, nil, len(body)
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

var preamble = regexp.MustCompile(`^(ping|keep-?alive|message_start|response\.(created|queued|in_progress|metadata)|codex\..*)$`)

type event struct {
	Type     string
	Error    json.RawMessage
	Response struct{ Error json.RawMessage }
	Choices  *[]struct {
		Delta  map[string]json.RawMessage
		Finish string `json:"finish_reason"`
	}
}

func isSet(v json.RawMessage) bool { return !chain.Value(v).Empty() }

// opensChat reports whether e is a chunk of Chat Completions that gives at most the role.
func (e *event) opensChat() bool {
	if e.Choices == nil {
		return false
	}
	for _, choice := range *e.Choices {
		for name, v := range choice.Delta {
			if name != "role" && isSet(v) {
				return false
			}
		}
		if choice.Finish != "" {
			return false
		}
	}
	return true
}

// nextFrame judges one frame of Amazon's event stream: two lengths and a checksum, the
// headers, the payload and another checksum.
func nextFrame(body []byte, _ bool) (_ Verdict, payload []byte, size int) {
	const prelude, checksum = 12, 4
	if len(body) < prelude {
		return Undecided, nil, 0
	}
	total, headerSize := int64(binary.BigEndian.Uint32(body)), int64(binary.BigEndian.Uint32(body[4:]))
	switch {
	case prelude+headerSize+checksum > total:
		return Output, nil, 0
	case total > int64(len(body)):
		return Undecided, nil, 0
	}
	headers := body[prelude : prelude+headerSize]
	switch {
	case bytes.Contains(headers, []byte(":exception-type")):
		return Failure, body[prelude+headerSize : total-checksum], int(total)
	case bytes.Contains(headers, []byte("messageStart")):
		return Undecided, nil, int(total)
	}
	return Output, nil, int(total)
}
