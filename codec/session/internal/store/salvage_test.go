package store

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

func TestSalvage(t *testing.T) {
	const record, torn = `{"type":"message","timestamp":"t","message":{"text":"}{\"\\"}}`, `{"type":"message","details":`
	for line, want := range map[string][]string{
		torn + record:              {torn, record},
		record + torn:              {record, torn},
		record + " " + record:      {record, record},
		torn + "\x00\x00" + record: {torn, record},
		"\x00\x00":                 nil,

		torn + `{"type":"event","timestamp":1}`: {torn + `{"type":"event","timestamp":1}`},
	} {
		var got []string
		for _, p := range salvage([]byte(line), func(object []byte) bool {
			return rawjson.Member(object, "type").Is("message")
		}) {
			got = append(got, line[p.start:p.end])
		}
		assert.Equal(t, want, got, "%q", line)
	}
}
