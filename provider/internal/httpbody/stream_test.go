package httpbody

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func frame(headers, payload string) string {
	prelude := binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(payload)))
	return string(binary.BigEndian.AppendUint32(prelude, uint32(len(headers)))) + "CRC1" + headers + payload + "CRC2"
}

const events, frames = "text/event-stream", "application/vnd.amazon.eventstream"

var streams = []struct {
	contentType, body string
	want              outcome
}{
	{events, ": hello\n\nevent: ping\ndata: {}\n\ndata: {\"type\":\"message_start\"}\n\n", undecided},
	{events, "data: {\"type\":\"message_start\"}\r\n\r\nevent: error\r\ndata: {\"message\":\"BAD\"}\r\n\r\n", failed},
	{events, "data: {\"type\":\"response.created\",\"response\":{\"error\":null}}\n\n" +
		"data: {\"type\":\"response.failed\",\"response\":{\"error\":{\"code\":\"BAD\"}}}\n\n", failed},
	{events, "data: {\"type\":\"response.output_item.added\"}\n\ndata: {\"type\":\"error\"}\n\n", hasOutput},
	{events, "data: {\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":\"\"}}]}\n\ndata: {\"error\":\"BAD\"}\n\n", failed},
	{events, "data: {\"choices\":[{\"delta\":{\"content\":\"error\"}}]}\n\n", hasOutput},
	{events, "data: {\"candidates\":[]}\n\n", hasOutput},
	{events, "data: {\"event_type\":\"interaction.created\"}\n\ndata: {\"event_type\":\"error\",\"error\":{\"code\":\"BAD\"}}\n\n", failed},
	{events, "data: {\"event_type\":\"step.start\"}\n\ndata: {\"event_type\":\"error\"}\n\n", hasOutput},
	{"application/json", `{"status":"failed","steps":[],"errors":[{"code":"BAD"}]}`, failed},
	{"application/json", `{"status":"failed","steps":[{"type":"thought"}]}`, hasOutput},
	{"", "event: error\ndata: BAD\n\n", failed},
	{"application/json", "\n\n{\"error\":{\"message\":\"BAD\"}}", failed},
	{"application/json", `{"error":null,"id":"resp_1","output":[]}`, hasOutput},
	{"application/x-ndjson", "{\"message\":{}}\n", hasOutput},
	{"application/json", `{"id":"resp_1","status":"failed","output":[],"error":{"code":"BAD"}}`, failed},
	{"application/json", "{\n  \"status\": \"failed\",\n  \"error\": {\"code\": \"BAD\"},\n  \"tools\": []\n}", failed},
	{"application/json", `{"status":"failed","error":{"code":"x"},"output":[{"type":"message"}]}`, hasOutput},
	{"application/json", `{"choices":[{"message":{"content":"Hello"}}],"error":{"message":"late"}}`, hasOutput},
	{"application/json", `{"error":{"code":0,"message":""},"id":"1"}`, hasOutput},
	{events, "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}],\"error\":\"late\"}\n\n", hasOutput},
	{events, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"error\"}],\"error\":\"BAD\"}\n\n", failed},
	{"application/json", `{"id":"resp_1","output":[`, undecided},
	{events, "data: {\"type\":\"message_start\"}\n\ndata: [DONE]\n\n", undecided},
	{frames, frame("messageStart", "{}") + frame(":exception-type\x07\x00\x13validationException", "BAD"), failed},
	{frames, frame("messageStart", "{}") + frame("contentBlockDelta", "{}"), hasOutput},
}

func checkByBytes(contentType string, body []byte) (got outcome, failure []byte) {
	w := watcher{contentType: contentType}
	for n := 0; n <= len(body) && got == undecided; n++ {
		got, failure = w.check(body[:n], false)
	}
	return got, failure
}

func TestAStreamIsJudgedByItsFirstOutput(t *testing.T) {
	for _, c := range streams {
		got, failure := checkByBytes(c.contentType, []byte(c.body))
		assert.Equal(t, c.want, got, c.body)
		assert.Equal(t, c.want == failed, bytes.Contains(failure, []byte("BAD")), c.body)
	}
}

func FuzzWatcher(f *testing.F) {
	for _, c := range streams {
		f.Add(c.contentType == frames, []byte(c.body))
	}
	f.Fuzz(func(t *testing.T, framed bool, body []byte) {
		w := watcher{contentType: map[bool]string{false: events, true: frames}[framed]}
		piecewise, _ := checkByBytes(w.contentType, body[:min(len(body), 2000)])
		whole, _ := w.check(body[:min(len(body), 2000)], false)
		require.Equal(t, whole, piecewise, "how a stream is cut into reads must not matter")
	})
}
