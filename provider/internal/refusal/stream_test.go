package refusal_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider/internal/refusal"
)

func frame(headers, payload string) string {
	prelude := binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(payload)))
	return string(binary.BigEndian.AppendUint32(prelude, uint32(len(headers)))) + "CRC1" + headers + payload + "CRC2"
}

const events, frames = "text/event-stream", "application/vnd.amazon.eventstream"

var streams = []struct {
	contentType, body string
	want              refusal.Verdict
}{
	{events, ": hello\n\nevent: ping\ndata: {}\n\ndata: {\"type\":\"message_start\"}\n\n", refusal.Undecided},
	{events, "data: {\"type\":\"message_start\"}\r\n\r\nevent: error\r\ndata: {\"message\":\"BAD\"}\r\n\r\n", refusal.Failure},
	{events, "data: {\"type\":\"response.created\",\"response\":{\"error\":null}}\n\ndata: {\"type\":\"response.failed\",\"response\":{\"error\":{\"code\":\"BAD\"}}}\n\n", refusal.Failure},
	{events, "data: {\"type\":\"response.output_item.added\"}\n\ndata: {\"type\":\"error\"}\n\n", refusal.Output},
	{events, "data: {\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":\"\"}}]}\n\ndata: {\"error\":\"BAD\"}\n\n", refusal.Failure},
	{events, "data: {\"choices\":[{\"delta\":{\"content\":\"error\"}}]}\n\n", refusal.Output},
	{events, "data: {\"candidates\":[]}\n\n", refusal.Output},
	{"", "event: error\ndata: BAD\n\n", refusal.Failure},
	{"application/json", "\n\n{\"error\":{\"message\":\"BAD\"}}", refusal.Failure},
	{"application/json", `{"error":null,"id":"resp_1","output":[]}`, refusal.Output},
	{"application/x-ndjson", "{\"message\":{}}\n", refusal.Output},
	{frames, frame("messageStart", "{}") + frame(":exception-type", "BAD"), refusal.Failure},
	{frames, frame("messageStart", "{}") + frame("contentBlockDelta", "{}"), refusal.Output},
}

func judgeByBytes(contentType string, body []byte) (verdict refusal.Verdict, failure []byte) {
	w := refusal.Watcher{ContentType: contentType}
	for n := 0; n <= len(body) && verdict == refusal.Undecided; n++ {
		verdict, failure = w.Judge(body[:n], false)
	}
	return verdict, failure
}

func TestAStreamIsJudgedByItsFirstOutput(t *testing.T) {
	for _, c := range streams {
		verdict, failure := judgeByBytes(c.contentType, []byte(c.body))
		assert.Equal(t, c.want, verdict, c.body)
		assert.Equal(t, c.want == refusal.Failure, bytes.Contains(failure, []byte("BAD")), c.body)
	}
}

func FuzzWatcher(f *testing.F) {
	for _, c := range streams {
		f.Add(c.contentType == frames, []byte(c.body))
	}
	f.Fuzz(func(t *testing.T, framed bool, body []byte) {
		w := refusal.Watcher{ContentType: map[bool]string{false: events, true: frames}[framed]}
		piecewise, _ := judgeByBytes(w.ContentType, body[:min(len(body), 2000)])
		whole, _ := w.Judge(body[:min(len(body), 2000)], false)
		require.Equal(t, whole, piecewise, "how a stream is cut into reads must not matter")
	})
}
