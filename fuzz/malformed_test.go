package fuzz

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// The scanner does not validate the contents of strings, and rules copy strings. Whichever string
// of the input is malformed, an error must point to that string and not blame a rule.
func TestAMalformedStringIsTheInputsFault(t *testing.T) {
	quoted := regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	eachCase(t, func(body []byte, sample route) {
		if len(body) > 4000 {
			return
		}
		for _, text := range quoted.FindAllIndex(body, -1) {
			for _, fault := range []string{`\0`, `\uX`, "\x01"} {
				at := text[1] - 1
				malformed := slices.Concat(body[:at], []byte(fault), body[at:])
				if _, _, err := provider.Sanitize(t.Context(), nil, malformed, sample.target()); err != nil {
					var located *codec.SyntaxError
					require.ErrorAs(t, err, &located, "%s", malformed)
					require.EqualValues(t, at+len(fault)-1, located.Offset, "%s", malformed)
				}
			}
		}
	})
}
