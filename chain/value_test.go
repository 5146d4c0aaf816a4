package chain_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
)

func TestValue(t *testing.T) {
	for _, c := range []struct {
		json, text           string
		exists, empty, blank bool
	}{
		{json: "", empty: true, blank: true},
		{json: "null", empty: true, blank: true},
		{json: `""`, exists: true, empty: true, blank: true},
		{json: "[ \n]", text: "[ \n]", exists: true, empty: true},
		{json: "{}", text: "{}", exists: true, empty: true},
		{json: "[0]", text: "[0]", exists: true},
		{json: "10", text: "10", exists: true},
		{json: `"null"`, text: "null", exists: true},
		{json: `"a\"\u00e9\ud83d\ude00"`, text: "a\"é😀", exists: true},
		{json: `" \n\t\u000b\u00a0\ufeff"`, text: " \n\t\v\u00a0\ufeff", exists: true, blank: true},
		{json: "\"\u3000\"", text: "\u3000", exists: true, blank: true},
		{json: `"\\n"`, text: `\n`, exists: true},
		{json: `"\u0085"`, text: "\u0085", exists: true},
		{json: `"\u200b"`, text: "\u200b", exists: true},
	} {
		t.Run(c.json, func(t *testing.T) {
			v := chain.Value(c.json)
			assert.Equal(t, c.text, v.String())
			assert.True(t, v.Is(c.text))
			assert.False(t, v.Is(c.text+"x"))
			assert.Equal(t, c.exists, v.Exists(), "Exists")
			assert.Equal(t, c.empty, v.Empty(), "Empty")
			assert.Equal(t, c.blank, v.Blank(), "Blank")
		})
	}
}

func TestQuote(t *testing.T) {
	for _, text := range []string{"", `"\`, "\x00\n\x1f", "<é😀>"} {
		var decoded string
		require.NoError(t, json.Unmarshal(chain.Quote(text), &decoded))
		assert.Equal(t, text, decoded)
	}
}
