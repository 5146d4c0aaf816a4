package jsonstring

import (
	"testing"

	"github.com/bytedance/sonic/encoder"
	"github.com/stretchr/testify/require"
)

func FuzzQuote(f *testing.F) {
	for _, s := range []string{"", "plain", `"`, "a long line\n\tand \"another\" \\ one\r\n", "\x00\b\f\x1f\x7f<\u2028\xff"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) { require.Equal(t, encoder.Quote(s), string(AppendQuoted(nil, []byte(s)))) })
}
