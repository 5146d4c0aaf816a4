package mw_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestLoneSurrogates(t *testing.T) {
	body := func(s string) string {
		return `{"metadata":{"k":"` + s + `"},"messages":[{"role":"user","content":"` + s + `"}]}`
	}
	for name, c := range map[string]struct{ in, want string }{
		"high":                   {`\ud83d`, `\ufffd`},
		"low":                    {`\uDE00x`, `\ufffdx`},
		"reversed":               {`\ude00\ud83d`, `\ufffd\ufffd`},
		"high before a pair":     {`\ud83d\ud83d\ude00`, `\ufffd\ud83d\ude00`},
		"high before an escape":  {`\ud83d\u0041`, `\ufffd\u0041`},
		"after a backslash":      {`\\\ud83d`, `\\\ufffd`},
		"low after escaped text": {`\\ud83d\ude00`, `\\ud83d\ufffd`},
		"as UTF-8":               {"\xed\xa0\xbd", "\ufffd"},
		"pair":                   {`\uD83D\uDE00`, `\uD83D\uDE00`},
		"text about an escape":   {`\\ud83d`, `\\ud83d`},
		"Hangul":                 {`\ud7a3 힣`, `\ud7a3 힣`},
	} {
		t.Run(name, func(t *testing.T) {
			for width := range 80 { // puts the surrogate at each of the 64 positions that the scanner tests at once
				pad := strings.Repeat(" ", width)
				assert.Equal(t, body(pad+c.want), ruletest.Apply(t, mw.LoneSurrogates(), ruletest.Anthropic, body(pad+c.in)))
			}
		})
	}
}
