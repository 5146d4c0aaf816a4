package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRecognition(t *testing.T) {
	const line = `{"custom_id":"a","url":"/v1/responses","body":{}}` + "\n"
	for head, want := range map[string]string{
		`{"requests":[{"custom_id":"a","params":{}}]}`:    "document",
		"\ufeff{\n \"requests\": [7, {\"params\": {\"cut": "document",
		`{"requests":[]}`:                                  "document",
		`{"requests":[{"content":{"parts":[]}}]}`:          "",
		`{"messages":[{"custom_id":"a","body":{}}]}`:       "",
		"{\"x\":[\n  " + line + "]}":                       "",
		`{"custom_id":"a","response":{"body":{}}}`:         "",
		`{"url":"https://a.example/v1/messages","body":1}`: "",
		"\ufeff\r\n" + line:                                "lines",
		"{\"torn\n" + line:                                 "lines",
		`{"custom_id":"a","body":{"cut`:                    "lines",
		"":                                                 "",
	} {
		assert.Equal(t, want == "document", isDocument([]byte(head)), head)
		assert.Equal(t, want != "", Starts([]byte(head)), head)
	}
}

// FuzzBatch checks that each request is reported at its true offset, that all other bytes are copied, and
// that a document has the same entries as encoding/json finds.
func FuzzBatch(f *testing.F) {
	f.Add(`{"requests":[{"custom_id":"a\u001b","params":{"a":"]\\"}}, 1 ,{"params":{"b":"\q"}}],"z":null}`)
	f.Add("\ufeff{\"custom_id\":\"a\",\"body\":{}}\r\n\n{\"body\":\n" + strings.Repeat("x", 300) + "\n{\"body\":{},\"body\":{}}")
	f.Fuzz(func(t *testing.T, input string) {
		Starts([]byte(input))
		entries := 0
		same := func(e *Entry) ([]byte, error) {
			require.Equal(t, entries, e.Index)
			require.NotContains(t, e.ID, "\x1b")
			if entries++; e.Err == nil {
				require.True(t, json.Valid(e.Body))
				require.True(t, strings.HasPrefix(input[e.BodyOffset:], string(e.Body)))
			}
			return e.Body, nil
		}
		var out bytes.Buffer
		require.NoError(t, lines(&out, bufio.NewReaderSize(strings.NewReader(input), 16), 200, same))
		require.Equal(t, input, out.String())

		out.Reset()
		entries = 0
		err := Document(&out, []byte(input), same)
		if err != nil {
			require.Zero(t, entries+out.Len())
		} else {
			require.Equal(t, input, out.String())
		}
		var document map[string][]json.RawMessage
		lists := strings.Count(input, "requests") + strings.Count(input, `\u`)
		if json.Unmarshal([]byte(input), &document) == nil && document["requests"] != nil && lists == 1 {
			require.NoError(t, err)
			require.Len(t, document["requests"], entries)
		}
	})
}
