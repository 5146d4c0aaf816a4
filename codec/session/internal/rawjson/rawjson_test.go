package rawjson_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

func TestFillLeavesOutMembersWithoutAValue(t *testing.T) {
	const template = `{"a":%s,"b":%s,"c":{"d":%s},"e":%s}`
	v, null := chain.Value(`"{,"`), chain.Value("null")
	for want, values := range map[string][]chain.Value{
		`{"a":"{,","b":"{,","c":{"d":"{,"},"e":"{,"}`: {v, v, v, v},
		`{"a":"{,","c":{},"e":"{,"}`:                  {v, nil, null, v},
		`{"b":"{,","c":{}}`:                           {nil, v},
		`{"c":{}}`:                                    nil,
	} {
		assert.Equal(t, want, string(rawjson.Fill(template, values...)))
	}
}
