package span_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec"
)

func TestParseLocatesErrors(t *testing.T) {
	for _, c := range []struct {
		input  string
		offset int64
		cause  string
	}{
		{" ", 1, "empty"},
		{`{"a":[1,`, 8, "cut off"},
		{`{"a":"b`, 7, "cut off"},
		{`{"a":1,}`, 7, "unexpected"},
		{`{"a":[1,]}`, 8, "unexpected"},
		{`{"a":{"b" 1}}`, 10, "unexpected"},
		{`{"a":[1}}`, 7, "unexpected"},
		{`{"a":01}`, 6, "unexpected"},
		{`{"a":[1.]}`, 8, "unexpected"},
		{`{"a":[tru]}`, 9, "unexpected"},
		{`{} {}`, 3, "more follows"},
	} {
		for name, guide := range guides {
			t.Run(c.input+"/"+name, func(t *testing.T) {
				_, _, err := parse(c.input, guide)
				require.NotNil(t, err)
				assert.Equal(t, c.offset, err.Offset)
				assert.Contains(t, err.Cause, c.cause)
			})
		}
	}
}

func TestStrictParseChecksStrings(t *testing.T) {
	for input, offset := range map[string]int64{`["\x"]`: 3, `["\u12g4"]`: 6, "[\"a\tb\"]": 3} {
		_, _, err := parse(input, guides["strict"])
		require.NotNil(t, err, input)
		assert.Equal(t, offset, err.Offset, input)
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for name, guide := range guides {
		_, _, err := parse(nested(4096), guide)
		assert.Nil(t, err, name)
		_, _, err = parse(nested(4097), guide)
		assert.Equal(t, &codec.SyntaxError{Offset: 4096, Cause: "JSON is nested deeper than the limit of 4096"}, err, name)
	}
}
